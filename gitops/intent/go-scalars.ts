// Helm values and patches are written for Go's parser, so `0755` and `yes` mean there what they do to Helm and kubectl.
import { boolYaml11Tag, floatCoreTag, intCoreTag, NOT_RESOLVED } from 'js-yaml';
import { goNumber } from '../../lib/yaml-schema.js';
import { parseTrees, yaml } from './syntax-tree.js';

/** An unquoted value that Go and YAML 1.2 read differently. */
export interface GoScalar {
  readonly source: string;
  readonly offset: number;
  readonly inGo: number | boolean;
  readonly inYaml: number | string;
}

/** The fields that hold another program's settings. Butler's own fields take only what every reader agrees on. */
const FOREIGN =
  /^(items\.-\.)?spec\.(.*\.)?(values\.(?!-$)|config\.|solvers\.|crds\.|\w*[pP]atches\..*\b(merge|value)\b)/;
/** Cheap, and finds every such value, so that few files need the slow parser. */
const CANDIDATES = /(?<![^\s,[:])(?:[-+.\d][-+.\w]*|[yYnNoO][a-zA-Z]{0,2})(?=[ \t]*(?:[#,\]}]|$))/gm;

function readingsOf(source: string): Pick<GoScalar, 'inGo' | 'inYaml'> | undefined {
  const [word, integer, float] = [boolYaml11Tag, intCoreTag, floatCoreTag].map((tag) => {
    const value = tag.resolve(source, false, tag.tagName);
    return value === NOT_RESOLVED ? undefined : value;
  });
  const inGo = /^(true|false)$/i.test(source) ? undefined : (word ?? goNumber(source));
  const inYaml = (integer ?? float ?? source) as number | string;
  return inGo === undefined || inGo === inYaml ? undefined : { inGo, inYaml };
}

export interface ScalarPlace {
  readonly source: string;
  readonly offset: number;
  readonly isKey: boolean;
  readonly isForeign: boolean;
}

/** Every scalar with neither quotes nor a tag. All of a values file is foreign. */
export function plainScalars(text: string, isValuesFile: boolean): ScalarPlace[] {
  const { visit, isPair, isSeq, isScalar } = yaml();
  const found: ScalarPlace[] = [];
  for (const tree of parseTrees(text)) {
    visit(tree, {
      Scalar(role, { type, tag, source = '', range }, parents) {
        if (type !== 'PLAIN' || tag) return;
        const path = parents.flatMap((each) =>
          isPair(each) && isScalar(each.key) ? [String(each.key.value).replaceAll('.', '_')] : isSeq(each) ? ['-'] : [],
        );
        const isForeign = isValuesFile || FOREIGN.test(path.join('.'));
        found.push({ source, offset: range?.[0] ?? 0, isKey: role === 'key', isForeign });
      },
    });
  }
  return found;
}

/** Those in foreign fields. Keys stay as they are: Helm would turn `on` into `true`, which no chart asks for. */
export function goScalarsIn(text: string, isValuesFile = false): GoScalar[] {
  if (!text.match(CANDIDATES)?.some(readingsOf)) return [];
  return plainScalars(text, isValuesFile).flatMap(({ source, offset, isKey, isForeign }) => {
    const readings = isForeign && !isKey && readingsOf(source);
    return readings ? [{ source, offset, ...readings }] : [];
  });
}

/** The text with each of the scalars spelt so that every reader gets the value that `choose` gives. */
export function respelt(text: string, scalars: readonly GoScalar[], choose: (scalar: GoScalar) => unknown): string {
  let end = 0;
  const pieces = scalars.map((scalar) => {
    const before = text.slice(end, scalar.offset);
    end = scalar.offset + scalar.source.length;
    return before + JSON.stringify(choose(scalar));
  });
  return pieces.join('') + text.slice(end);
}
