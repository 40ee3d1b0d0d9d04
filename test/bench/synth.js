// A cold synthesis, validation included, beside `helm template` emitting the same objects.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { contentHash } from '../../dist/constructs/hash.js';
import { installLab, labProgram } from '../support/lab/install.js';
import { clustersOf, writeFleet, writeOneTeam } from './fleet.js';
import { renderedFiles, writeChart } from './helm-chart.js';
import { coldSynth, compare, inScratchFolder, judge, measure, show } from './measure.js';

const CLUSTERS = 1000;

const hashesOf = (texts) =>
  texts
    .flatMap((text) => loadAll(text))
    .filter(Boolean)
    .map((object) => contentHash(object))
    .sort();

await installLab();
function againstHelm(folder, { title, write, clusters, target }) {
  const [fleet, chart, output] = ['fleet', 'chart', 'output'].map((name) => join(folder, name));
  const synth = () => coldSynth(fleet);
  const helm = () => measure(labProgram('helm'), ['template', 'fleet', chart], output);

  write(fleet, clusters);
  synth();
  writeChart(chart, fleet, clusters);
  helm();
  const [ours, theirs] = [hashesOf([...renderedFiles(fleet).values()]), hashesOf([readFileSync(output, 'utf8')])];
  if (ours.join() !== theirs.join()) throw new Error(`Helm's ${theirs.length} objects are not Butler's ${ours.length}`);

  const { butler, baseline } = compare(5, { butler: synth, baseline: helm });
  console.log(`Cold synth of ${CLUSTERS} clusters ${title}, ${ours.length} objects, median of 5`);
  show('butlerctl synth', butler);
  show('helm template', baseline);
  judge('synth against Helm', butler.seconds / baseline.seconds, target);
  judge('memory', butler.megabytes, 300, 'MB');
}

const clusters = clustersOf(CLUSTERS);
for (const fleet of [
  { title: 'in teams of fifty', write: writeFleet, clusters, target: 0.45 },
  { title: 'in one team', write: writeOneTeam, clusters: clusters.map(({ name }) => ({ name })), target: 0.5 },
])
  inScratchFolder((folder) => againstHelm(folder, fleet));
