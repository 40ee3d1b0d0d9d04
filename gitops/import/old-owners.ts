// Whatever applies a cluster's objects today would delete them when they leave its source.
import type { LooseManifest } from '../../constructs/manifest.js';
import { groupBy } from '../../lib/data.js';
import { someOf } from '../../lib/text.js';
import { INSTANCE_LABEL, isAppliedByArgoCd } from './authored.js';
import { ButlerError } from '../../lib/errors.js';

interface Tool {
  /** The owner's name, if this tool applies the object. */
  readonly ownerOf: (marks: Readonly<Record<string, string>>, object: LooseManifest) => string | undefined;
  readonly steps: readonly string[];
}

const qualified = (marks: Readonly<Record<string, string>>, name: string, namespace: string): string | undefined =>
  marks[name] && [marks[namespace], marks[name]].filter(Boolean).join('/');

const FLUX = "Flux's Kustomization";
const MERGE = 'Merge this pull request. Until then, the old owner would undo what Butler changes.';

/** The first that matches counts, since Flux also marks what it installs with Helm. */
const TOOLS: Readonly<Record<string, Tool>> = {
  'the Helm release': {
    ownerOf: (marks) => qualified(marks, 'meta.helm.sh/release-name', 'meta.helm.sh/release-namespace'),
    steps: [
      'In the chart, give every object of the cluster the annotation helm.sh/resource-policy: keep, and upgrade the release.',
      'Uninstall the release, or remove its HelmRelease. Helm leaves those objects.',
      MERGE,
    ],
  },
  [FLUX]: {
    ownerOf: (marks) => qualified(marks, 'kustomize.toolkit.fluxcd.io/name', 'kustomize.toolkit.fluxcd.io/namespace'),
    steps: [
      'In its source, give every object of the cluster the annotation kustomize.toolkit.fluxcd.io/prune: disabled, and wait until the live objects have it.',
      'In a later commit, remove those objects from that source, and wait until it has been applied.',
      MERGE,
    ],
  },
  "Argo CD's Application": {
    ownerOf: (marks, object) =>
      marks['argocd.argoproj.io/tracking-id']?.split(':')[0] ??
      marks['argocd.argoproj.io/instance'] ??
      (isAppliedByArgoCd(object) ? marks[INSTANCE_LABEL] : undefined),
    steps: [
      'In its source, give every object of the cluster the annotation argocd.argoproj.io/sync-options: Prune=false,Delete=false, and sync.',
      'In a later commit, remove those objects from that source, and sync again.',
      MERGE,
    ],
  },
};

export interface OldOwner {
  readonly tool: string;
  readonly name: string;
}

export function oldOwnersOf(objects: readonly LooseManifest[]): OldOwner[] {
  const found = objects.flatMap((object) =>
    Object.entries(TOOLS)
      .flatMap(([tool, { ownerOf }]) =>
        [ownerOf({ ...object.metadata.labels, ...object.metadata.annotations }, object) ?? []]
          .flat()
          .map((name) => ({ tool, name })),
      )
      .slice(0, 1),
  );
  return [...new Map(found.map((each) => [`${each.tool} ${each.name}`, each])).values()];
}

/** The steps in which none of them can prune anything. */
export const handOverNotes = (owners: readonly OldOwner[]): string[] =>
  [...groupBy(owners, ({ tool }) => tool)].flatMap(([tool, same]) => [
    `These objects belong to ${tool} ${someOf([...new Set(same.map(({ name }) => name))])}. Take them from it in this order:`,
    ...(TOOLS[tool]?.steps ?? []).map((step, index) => `${index + 1}. ${step}`),
  ]);

export const FREE_THE_NAME =
  'take the objects from it, as docs/guides/importing.md says, and give it another name or remove it with nothing pruned';

/** Butler's Kustomization has the cluster's name. It would inherit the other's inventory, and prune the rest of that. */
export function requireOtherUnit(cluster: string, objects: readonly LooseManifest[]): void {
  if (oldOwnersOf(objects).some(({ tool, name }) => tool === FLUX && name === cluster))
    throw new ButlerError(`${FLUX} ${cluster} applies it, and Butler's would have that name too`, FREE_THE_NAME);
}
