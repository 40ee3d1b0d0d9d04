import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import type { Path } from '../../lib/problem.js';

/** Loaded on first use: a valid fleet that nobody edits never needs it. */
export const yaml = (): typeof Yaml => createRequire(import.meta.url)('yaml') as typeof Yaml;

export type Node = Yaml.ParsedNode;
export type Pair = Yaml.Pair<Node, Node | null>;

export const parseTrees = (text: string): Yaml.Document.Parsed[] =>
  yaml().parseAllDocuments(text, { uniqueKeys: false });

/** One step down a path: the node reached, and the key and collection that hold it. */
export interface Step {
  readonly parent: Yaml.YAMLMap.Parsed | Yaml.YAMLSeq.Parsed;
  readonly key?: Node;
  readonly node: Node | null;
}

/** Follows `path` for as long as it is written out: not through an alias or a merge key. */
export function descend(root: Node | null, path: Path): Step[] {
  const { isMap, isSeq, isScalar } = yaml();
  const steps: Step[] = [];
  let parent = root;
  for (const name of path) {
    let step: Step | undefined;
    if (isMap(parent)) {
      const pair = parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(name));
      step = pair && { parent, key: pair.key, node: pair.value };
    } else if (isSeq(parent) && typeof name === 'number') {
      const node = parent.items[name];
      step = node && { parent, node };
    }
    if (!step) break;
    steps.push(step);
    parent = step.node;
  }
  return steps;
}
