// Judging a change to one cluster, and proposing a wave.
import { clonedFleet, git } from './clone.js';
import { BUTLERADM, BUTLERCTL, coldSynth, compare, inScratchFolder, judge, measure, show } from './measure.js';

inScratchFolder((folder) => {
  const large = clonedFleet(folder, 1000);
  const butlerctl = ({ clone }, ...args) => measure(process.execPath, [BUTLERCTL, ...args, '--repo', clone]);
  butlerctl(large, 'cluster', 'scale', 'app00007', '--pool', 'default', '--workers', '4');
  const proposal = git(large.clone, 'for-each-ref', '--format=%(refname)', 'refs/remotes/origin/butler/');
  git(large.clone, 'checkout', '--quiet', '--detach', proposal);
  const { synth, onDisk, inCi } = compare(5, {
    synth: () => coldSynth(large.source),
    onDisk: () => butlerctl(large, 'check', '--base', 'origin/main'),
    inCi: () => butlerctl(large, 'check', '--base', 'origin/main', '--head', proposal),
  });
  console.log('check of a change to one cluster in a fleet of 1,000, median of 5');
  show('cold synth', synth);
  show('check of the working tree', onDisk);
  show('check --head, as in CI', inCi);
  judge('the slower check against synth', Math.max(onDisk.seconds, inCi.seconds) / synth.seconds, 1.5);

  git(large.clone, 'checkout', '--quiet', 'main');
  const rollout = ['rollout', '--all', '--image', 'default/rocky-9-b2', '--replace-machines', '--allow-unknown-health'];
  const butleradm = (...args) => measure(process.execPath, [BUTLERADM, ...args, '--repo', large.clone]);
  function mergeWave() {
    const wave = git(
      large.clone,
      'for-each-ref',
      '--format=%(refname:lstrip=3)',
      'refs/remotes/origin/butler/*/rollout_*',
    );
    git(large.clone, 'push', '--quiet', 'origin', `origin/${wave}:refs/heads/main`, `:${wave}`);
  }
  // The canary. Every wave that is measured has ten clusters.
  butleradm(...rollout);
  const { wave, cold } = compare(5, {
    wave: () => (mergeWave(), butleradm(...rollout)),
    cold: () => coldSynth(large.source),
  });
  console.log('\na wave of a new image in the fleet of 1,000, to its pushed proposal, median of 5');
  show('cold synth', cold);
  show('rollout', wave);
  judge('the wave against synth', wave.seconds / cold.seconds, 2);
});
