// Whether synthesis stays linear.
import { join } from 'node:path';
import { clustersOf, writeFleet } from './fleet.js';
import { coldSynth, compare, inScratchFolder, judge, show } from './measure.js';

inScratchFolder((folder) => {
  const synthOf = (count) => {
    const fleet = join(folder, String(count));
    writeFleet(fleet, clustersOf(count));
    return () => coldSynth(fleet);
  };
  const { small, large } = compare(3, { small: synthOf(1000), large: synthOf(10_000) });
  console.log('Cold synth as the fleet grows, median of 3');
  show('1,000 clusters', small);
  show('10,000 clusters', large);
  judge('10,000 against 1,000', large.seconds / small.seconds, 11);
  judge('memory for 10,000', large.megabytes, 1000, 'MB');
});
