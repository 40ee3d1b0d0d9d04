// What a person waits for at the prompt, beside the start of Node itself.
import { BUTLERCTL, compare, judge, measure, show } from './measure.js';

const node =
  (...args) =>
  () =>
    measure(process.execPath, args);
const { bare, help, completion } = compare(31, {
  bare: node('-e', '0'),
  help: node(BUTLERCTL, '--help'),
  completion: node(BUTLERCTL, 'completion', 'bash'),
});
console.log('Start-up, median of 31');
show('node -e 0', bare);
show('butlerctl --help', help);
show('butlerctl completion bash', completion);
judge('help against Node', help.seconds / bare.seconds, 2);
judge('completion against Node', completion.seconds / bare.seconds, 2);
