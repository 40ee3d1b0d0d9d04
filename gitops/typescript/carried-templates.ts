// No command can edit an app, so the templates that its clusters keep live in its output, and each run carries them over.
import type { Manifest } from '../../constructs/manifest.js';
import { toYaml } from '../../lib/yaml.js';
import { getAt, unlessEmpty, withValue } from '../../lib/data.js';
import { identityOf } from '../../crds/kinds.js';
import type { LoadedFleet } from '../intent/load.js';
import { withNamespace } from '../intent/placement.js';
import { GENERATED_FOLDER, isUnder } from '../layout.js';

export const TEMPLATES = ['spec', 'templates'];

export const OUTPUT_MARK = '# Written by `butlerctl synth` from ';

export const isOutput = (content: Buffer | string | undefined): boolean =>
  !!content?.slice(0, 200).includes(OUTPUT_MARK);

export const generatedDocument = (object: unknown): string => `---\n${toYaml(object)}`;

/** An app's output with some of its documents replaced, byte for byte as `synth` writes it. */
export const regenerated = (text: string, documents: ReadonlyMap<number, unknown>): string =>
  text
    .replaceAll('\r\n', '\n')
    .split(/^(?=---$)/m)
    // The first piece is the heading.
    .map((piece, index) => (documents.has(index - 1) ? generatedDocument(documents.get(index - 1)) : piece))
    .join('');

/** Gives an object that an app declares the templates that it kept so far. */
export type Carry = <M extends Manifest>(object: M) => M;

export function carrying({ fleet, objects }: LoadedFleet, withLapsed: boolean): Carry {
  const lapsedIn = new Map(fleet.clusters.map(({ source, lapsed }) => [identityOf(source), lapsed]));
  return (object) => {
    if (object.kind !== 'TenantCluster') return object;
    const identity = identityOf(withNamespace(object, undefined, fleet.defaultNamespace));
    const { document } = objects.get(identity) ?? {};
    if (!document || !isUnder(document.file.path, GENERATED_FOLDER)) return object;
    const entries = Object.entries(getAt(document.written, TEMPLATES) ?? {});
    const kept = entries.filter(([pool]) => withLapsed || !lapsedIn.get(identity)?.includes(pool));
    return withValue(object, TEMPLATES, unlessEmpty(Object.fromEntries(kept)));
  };
}
