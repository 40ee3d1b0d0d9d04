// The merged ButlerInstallation says how far a rollback has come, so each run proposes the step that is next.
import gt from 'semver/functions/gt.js';
import type { Fleet, Installation } from '../../apps/fleet.js';
import { definitionsOf, isClusterApiProvider, releaseOf, versionOf } from '../../apps/releases.js';
import { UPGRADE_ORDER, type ReleaseManifest } from '../../crds/release-manifest.js';
import { requireValid } from '../diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import type { IntentDraft } from '../operations/draft.js';
import type { Operation } from '../operations/operation.js';
import { programsOf, UPGRADED_FROM, UPGRADED_FROM_PATH, upgradedFrom } from '../releases/installation.js';
import { someOf } from '../../lib/text.js';
import { lostBetween } from '../releases/lost-fields.js';

export interface RollbackRequest {
  /** The CRDs that were rendered when the fleet was last at a release, if its history tells. */
  readonly definitionsAt: (version: string) => Promise<readonly unknown[] | undefined>;
}

const STAYS_BECAUSE: Readonly<Record<string, string>> = {
  'cluster-api-operator': 'it must understand the providers that stay',
  steward: 'it has migrated the hosted control planes, and its Cluster API provider stays',
  longhorn: 'Longhorn does not support downgrades',
};

const reasonToStay = (component: string): string | undefined =>
  isClusterApiProvider(component) ? 'Cluster API providers cannot be downgraded' : STAYS_BECAUSE[component];

interface Remainder {
  /** The versions that stay. */
  readonly components: Readonly<Record<string, string>>;
  readonly keepsCrds: boolean;
  readonly notes: readonly string[];
}

function whatStays(
  { intent }: Fleet,
  { spec, release, components }: Installation,
  earlier: ReleaseManifest,
  oldCrds: readonly unknown[] = definitionsOf(earlier),
): Remainder {
  const used = new Set(components.map(({ name }) => name));
  const staying = Object.entries(release.components).filter(
    ([name, version]) =>
      used.has(name) && version !== earlier.components[name] && (reasonToStay(name) ?? !earlier.components[name]),
  );
  const crds = definitionsOf(releaseOf(spec, versionOf(spec, 'crds')) ?? release);
  const added = [...new Set([oldCrds, definitionsOf(earlier)].flatMap((old) => lostBetween(crds, old)))];
  const tool = intent.settings.tool?.version;
  const hasConsole = components.some(({ layer }) => layer === 'console');
  return {
    components: Object.fromEntries(staying),
    keepsCrds: added.length > 0,
    notes: [
      ...(added.length > 0
        ? [`The CRDs stay at ${versionOf(spec, 'crds')}: going back would drop what is stored in ${someOf(added)}.`]
        : []),
      ...staying.map(
        ([name, version]) => `${name} stays at ${version}: ${reasonToStay(name) ?? `${earlier.version} lacks it`}.`,
      ),
      ...(tool && gt(tool, earlier.version)
        ? [
            `The tool stays at ${tool}.${hasConsole ? ` A console at ${earlier.version} refuses a fleet that a newer tool wrote.` : ''}`,
          ]
        : []),
    ],
  };
}

/** What stays is written into the fleet's own entry for the earlier release, which the next upgrade replaces. */
function finish(draft: IntentDraft, { source, spec }: Installation, earlier: ReleaseManifest, stays: Remainder): void {
  const crds = versionOf(spec, 'crds');
  const { releases = [] } = spec;
  const index = releases.includes(earlier) ? releases.indexOf(earlier) : releases.length;
  const entry = { ...earlier, components: { ...earlier.components, ...stays.components } };
  if (Object.keys(stays.components).length > 0) draft.set(source, ['spec', 'releases', index], entry);
  draft.set(source, ['spec', 'version'], earlier.version);
  draft.set(source, ['spec', 'pins'], stays.keepsCrds ? { crds } : undefined);
  const isOnlyAnnotation = Object.keys(source.metadata.annotations ?? {}).length === 1;
  draft.set(source, isOnlyAnnotation ? UPGRADED_FROM_PATH.slice(0, -1) : UPGRADED_FROM_PATH, undefined);
}

export const rollBack =
  ({ definitionsAt }: RollbackRequest): Operation =>
  async ({ fleet, draft, diagnostics }) => {
    requireValid(diagnostics);
    const { installation } = fleet;
    if (!installation) {
      const help = 'the tool itself cannot go back, since an older one refuses a fleet that a newer one wrote';
      throw new ButlerError('the fleet has no ButlerInstallation, so there is no release to roll back', help);
    }
    const { source, spec } = installation;
    const topic = ['butler', 'rollback'];
    const to = upgradedFrom(fleet);
    if (!to || to === spec.version)
      return {
        title: 'Roll Butler back',
        topic,
        notes: [`The fleet is at ${spec.version}, and records no upgrade to undo.`],
      };
    const earlier = releaseOf(spec, to);
    if (!earlier)
      throw new ButlerError(
        `${UPGRADED_FROM} names ${to}, whose manifest is gone`,
        'put it back in spec.releases, from Git',
      );

    const stays = whatStays(fleet, installation, earlier, await definitionsAt(to));
    const programs = programsOf(fleet).toReversed();
    const next = programs.find((each) => gt(versionOf(spec, each), to));
    // A component is never ahead of one before it, even if the fleet does not run it.
    if (next)
      for (const each of UPGRADE_ORDER.slice(UPGRADE_ORDER.indexOf(next)))
        draft.set(source, ['spec', 'pins', each], to);
    else finish(draft, installation, earlier, stays);

    const last = stays.keepsCrds ? 'the charts' : 'the CRDs and charts';
    const steps = [...programs, last];
    const step = `step ${steps.indexOf(next ?? last) + 1} of ${steps.length}`;
    return {
      title: `Roll ${next ?? last} back to ${to} (${step})`,
      topic,
      notes: [
        `From ${spec.version} back to ${to}, in this order: ${steps.join(', ')}.`,
        ...stays.notes,
        next
          ? 'Once this is merged, run `butleradm rollback` again.'
          : 'This is the last step. Then run `butleradm upgrade verify`.',
      ],
    };
  };
