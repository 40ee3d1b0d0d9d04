import { expect, it } from 'vitest';
import { poll, repeat, retry } from '../../lib/node/retry.js';

it('fails with the last error, and announces only the retries that follow', async () => {
  let attempts = 0;
  const announced: string[] = [];
  const failing = () => Promise.reject(new Error(`attempt ${++attempts}`));

  const outcome = retry(failing, {
    retries: 2,
    retryIf: () => true,
    onRetry: ({ message }) => announced.push(message),
  });

  await expect(outcome).rejects.toThrow('attempt 3');
  expect(announced).toEqual(['attempt 1', 'attempt 2']);
});

it('gives the awaited value, or the last one seen when time is up, even if it was up at the start', async () => {
  let looks = 0;

  expect(await poll(() => ++looks, { until: (count) => count === 3 })).toBe(3);
  expect(await poll(() => ++looks, { until: () => false, timeoutMs: -1 })).toBe(4);
});

it('stops polling at an error, be it of the look or of the wait', async () => {
  const broken = () => Promise.reject(new Error('broken'));

  await expect(poll(broken, { until: () => false })).rejects.toThrow('broken');
  await expect(poll(() => 1, { until: () => false, onWait: broken })).rejects.toThrow('broken');
});

it('repeats until the signal aborts, and then does not rest', async () => {
  const stop = new AbortController();
  let steps = 0;
  await repeat(stop.signal, () => (++steps < 3 ? 0 : (setImmediate(() => stop.abort()), 3_600_000)));
  await repeat(stop.signal, () => ++steps);
  expect(steps).toBe(3);
});
