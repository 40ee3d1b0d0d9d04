import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { whyNoBrowser } from './browser.js';
import { whyNoPrograms } from './install.js';
import { controllerFile, controllersFolder, downloadedCrds, upstreamCrds } from './locations.js';

type Suite = () => void | Promise<void>;

/** A suite that needs the lab's programs and, unless it says otherwise, the upstream CRDs but no browser. */
export function describeLab(title: string, suite: Suite, { needsUpstreamCrds = true, needsBrowser = false } = {}) {
  const reason =
    whyNoPrograms() ?? (needsUpstreamCrds ? whyNoCrds() : undefined) ?? (needsBrowser ? whyNoBrowser() : undefined);
  if (!reason) describe(title, suite);
  else if (process.env.BUTLER_REQUIRE_LAB === '1') fail(title, reason);
  else skip(title, reason);
}

/** A lab suite that also needs the named binaries in BUTLER_TEST_CONTROLLERS. */
export function describeControllers(title: string, binaries: readonly string[], suite: Suite) {
  const missing = binaries.filter((name) => !controllersFolder || !existsSync(controllerFile(name)));
  if (missing.length === 0) describeLab(title, suite);
  else skip(title, `BUTLER_TEST_CONTROLLERS names no folder with ${missing.join(', ')}`);
}

function whyNoCrds() {
  if (existsSync(upstreamCrds)) return undefined;
  return upstreamCrds === downloadedCrds
    ? 'the upstream CRDs could not be downloaded, and BUTLER_UPSTREAM_CRDS names no folder'
    : `there are no upstream CRDs in ${upstreamCrds} (BUTLER_UPSTREAM_CRDS)`;
}

export function skip(title: string, reason: string) {
  // The default reporter only counts skipped tests.
  process.stderr.write(`Skipped "${title}": ${reason}\n`);
  it.skip(`${title} (${reason})`);
}

function fail(title: string, reason: string) {
  it(title, () => expect.fail(`BUTLER_REQUIRE_LAB is set, but ${reason}`));
}
