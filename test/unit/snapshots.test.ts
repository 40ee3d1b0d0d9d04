import { expect, it } from 'vitest';
import { fixture, intentIn, upgraded } from '../support/first-release.js';
import { load, synth } from '../support/fleet.js';
import { EVERYTHING, IMAGE, installation, installed } from '../support/installation.js';

const backup = { destinations: EVERYTHING.backup.destinations, etcd: {} };
const podOf = (files) =>
  synth(files).valuesOf('etcd-backup').objects['job-offsite'].spec.jobTemplate.spec.template.spec;
const errorsIn = (files) =>
  load(files).diagnostics.flatMap(({ severity, message }) => (severity === 'error' ? message : []));

it('gives no container that reaches the bucket the snapshot in plain text', () => {
  const { initContainers, containers } = podOf(installed({ backup }));
  const seeing = [...initContainers, ...containers].filter(({ volumeMounts }) =>
    volumeMounts.some(({ name }) => name === 'snapshot'),
  );
  expect(seeing.map(({ name, env }) => [name, env])).toEqual([
    ['snapshot', undefined],
    ['encrypt', undefined],
  ]);
  expect(seeing[1].image).toBe(`${IMAGE}:0.2.0`);
});

it("keeps the keys that open snapshots out of Velero's backups", () => {
  const { schedules } = synth(installed({ backup: EVERYTHING.backup })).valuesOf('velero');
  expect(schedules.platform.template.excludedNamespaces).toContain('flux-system');
});

it('refuses snapshots that nothing could encrypt', () => {
  expect(errorsIn({ 'fleet/platform/platform.yaml': [installation({ backup })] })).toEqual([
    'the platform has no age key to encrypt snapshots to',
  ]);
  expect(errorsIn(installed({ backup, image: undefined, controller: { enabled: false } }))).toEqual([
    expect.stringContaining("encrypted by Butler's image"),
  ]);
});

it('goes on taking the snapshots of a fleet of the first release, or stops its upgrade', async () => {
  const stored = fixture('fleet-format-1');
  stored['fleet/platform/management.yaml'] += `  backup: ${JSON.stringify(backup)}\n`;
  const { intent, refusals } = await upgraded(stored);
  expect(refusals).toEqual([]);
  expect(podOf(intent).initContainers[1].command.at(-1)).toBe(load(intent).fleet.config.secrets!.ageRecipients.at(-1));

  const keyless = Object.fromEntries(
    Object.entries(stored)
      .filter(([path]) => !path.includes('/secrets/'))
      .map(([path, text]) => [path, text.replace(/^ {2}secrets:.*\n( {4}.*\n)*/gm, '')]),
  );
  expect(errorsIn(intentIn(keyless))).toEqual([]);
  await expect(upgraded(keyless)).rejects.toMatchObject({
    diagnostics: expect.arrayContaining([expect.objectContaining({ message: expect.stringContaining('no age key') })]),
  });
});
