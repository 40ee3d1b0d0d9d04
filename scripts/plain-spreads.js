// Node 20 gives each object made by `{ ...a, b }` a hidden class of its own, which slows its making and every later read of it.
// `{ ...null, ...a, b }` means the same, and shares one. Much of the gain is inside js-yaml, so it is done to the bundle.
import { parseSync, Visitor } from 'rolldown/utils';

function rewritten({ fileName, code }) {
  const starts = [0];
  new Visitor({
    ObjectExpression({ properties: [first, second] }) {
      if (second && first.type === 'SpreadElement') starts.push(first.start);
    },
  }).visit(parseSync(fileName, code).program);
  starts.sort((a, b) => a - b);
  return starts.map((start, index) => code.slice(start, starts[index + 1])).join('...null, ');
}

/** A plugin for rolldown. It comes last, since rolldown would drop what it adds as dead code. */
export const plainSpreads = {
  name: 'plain-spreads',
  generateBundle(_options, bundle) {
    for (const chunk of Object.values(bundle)) if (chunk.type === 'chunk') chunk.code = rewritten(chunk);
  },
};
