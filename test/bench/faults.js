// Whether a file full of faults holds up validation.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { clustersOf, writeFiles, writeFleet } from './fleet.js';
import { BUTLERCTL, compare, inScratchFolder, judge, measure, show } from './measure.js';

const FIELDS = 10_000;
const FILE = 'fleet/teams/team000/app00000.yaml';

inScratchFolder((folder) => {
  const [clean, faulty, output] = ['clean', 'faulty', 'output'].map((name) => join(folder, name));
  for (const fleet of [clean, faulty]) writeFleet(fleet, clustersOf(1));
  const fields = Array.from({ length: FIELDS }, (_, index) => `  field${index}: ${index}\n`).join('');
  writeFiles(faulty, [[FILE, readFileSync(join(clean, FILE), 'utf8').replace('spec:\n', `spec:\n${fields}`)]]);
  const validate = (fleet, status) => () =>
    measure(process.execPath, [BUTLERCTL, 'validate', '--repo', fleet, '-o', 'json'], output, status);

  const runs = compare(15, { clean: validate(clean, 0), faulty: validate(faulty, 1) });
  const { diagnostics } = JSON.parse(readFileSync(output, 'utf8'));
  const found = diagnostics.reduce((sum, { standsFor = 1 }) => sum + standsFor, 0);
  if (found !== FIELDS) throw new Error(`validate found ${found} faults of ${FIELDS}`);
  console.log('validate of a fleet with one cluster, median of 15');
  show('clean', runs.clean);
  show('with 10,000 unknown fields', runs.faulty);
  judge('faulty against clean', runs.faulty.seconds / runs.clean.seconds, 2);
});
