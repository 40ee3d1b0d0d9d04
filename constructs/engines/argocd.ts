import { posix } from 'node:path';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { NEVER_PRUNE } from '../manifest.js';
import { ARGOCD_NAMESPACE, LOCAL_SERVER, type ApplicationSource, type AppProject } from '../upstream/argocd.js';
import { configMap } from '../upstream/kubernetes.js';
import { fluxObjects, fluxSource } from './argocd-flux.js';
import { HEALTH_RULES } from './argocd-health.js';
import {
  application,
  appProject,
  argoName,
  inWave,
  ONLY_OWN_FOLDER,
  PLATFORM_PROJECT,
  repoUrlOf,
  type ApplicationProps,
} from './argocd-objects.js';
import { ENGINE_SETTINGS_LAYER, FOUNDATION_LAYER, type Engine, type SyncUnit } from './engine.js';

const CLONE_URL = /^(https?:\/\/[^\s@/]+\/|ssh:\/\/[\w.-]+@[^\s@/]+\/|[\w.-]+@[\w.-]+:)\S+$/;

/** A tombstone's TenantCluster and suspended releases must be live before its Cluster is deleted. */
const PRUNE_LAST = 'PruneLast=true';

/** The first would adopt, and so remove, all that `kubectl apply` put in argocd-cm; the second, another Application. */
const SHARE_OBJECTS = ['ClientSideApplyMigration=false', 'FailOnSharedResource=true'];

const namespaceProject = (namespace: string): string => argoName('namespace', namespace);

function roleOf(unit: SyncUnit): Omit<ApplicationProps, 'source'> {
  switch (unit.role) {
    case 'layer':
      // Applications do not wait for each other. One that starts too soon fails its dry run, and tries again.
      return {
        name: argoName('platform', unit.name),
        annotations: inWave(unit.after.length > 0 ? 1 : 0),
        syncOptions: unit.name === ENGINE_SETTINGS_LAYER ? SHARE_OBJECTS : [PRUNE_LAST],
      };
    case 'namespace':
      // One step, in the last wave: nothing waits for a cluster, even where Applications have been given a health rule.
      return { name: argoName('namespace', unit.name), annotations: inWave(1), cascades: unit.isTombstone };
    case 'cluster':
      return {
        name: argoName('cluster', `${unit.namespace}.${unit.name}`),
        project: namespaceProject(unit.namespace),
        namespace: unit.namespace,
        syncOptions: [PRUNE_LAST],
        cascades: unit.isTombstone,
      };
    case 'secrets':
    case 'copies':
      throw new Error(`Argo CD cannot decrypt ${unit.folder}`);
  }
}

function projectOf(unit: SyncUnit, settings: FleetSettings): AppProject | undefined {
  const repositoryUrl = repoUrlOf(settings);
  if (unit.role === 'namespace') {
    const project = appProject(namespaceProject(unit.name), {
      description: `The clusters in namespace ${unit.name}`,
      sourceRepos: [repositoryUrl],
      destinations: [{ server: LOCAL_SERVER, namespace: unit.name }],
    });
    // A tombstone's Application cannot delete what it holds once its project is gone.
    const finalizers = unit.isTombstone ? ['resources-finalizer.argocd.argoproj.io'] : undefined;
    return { ...project, metadata: { ...project.metadata, finalizers } };
  }
  if (unit.role !== 'layer' || unit.name !== FOUNDATION_LAYER) return undefined;
  return appProject(PLATFORM_PROJECT, {
    description: "Butler's platform layers and namespaces",
    sourceRepos: [repositoryUrl, fluxSource(unit.imageMirror).repoURL],
    destinations: [{ server: LOCAL_SERVER, namespace: '*' }],
    clusterResourceWhitelist: [{ group: '*', kind: '*' }],
  });
}

/** Applications sync independently, so the whole chain is one, with a wave for each depth. */
function chainRole(source: ApplicationSource, layers: readonly string[]): ApplicationProps {
  const path = posix.dirname(source.path);
  const include = `{${layers.map((layer) => `${layer}/*`).join(',')}}`;
  return {
    name: argoName('platform', 'installation'),
    source: { ...source, path, directory: { recurse: true, include } },
    annotations: inWave(0),
    // Later waves hold kinds whose CRDs earlier waves install.
    syncOptions: [PRUNE_LAST, 'SkipDryRunOnMissingResource=true'],
    isOrdered: true,
  };
}

export const argocd: Engine = {
  prunesOwnedObjects: false,
  decryptsSops: false,
  // It shards by destination, and every Application has the same.
  hasShards: false,
  syncObjects(unit, settings) {
    const link = unit.role === 'layer' ? unit.link : undefined;
    if (link && !link.followers) return [];
    const project = projectOf(unit, settings);
    const { baseBranch, path = '' } = settings;
    const source = { repoURL: repoUrlOf(settings), targetRevision: baseBranch, path: posix.join(path, unit.folder) };
    const role = link?.followers
      ? chainRole(source, [posix.basename(unit.folder), ...link.followers])
      : { ...roleOf(unit), source };
    const annotations = { ...role.annotations, ...ONLY_OWN_FOLDER };
    return [...(project ? [project] : []), application({ ...role, annotations })];
  },
  orderIn: ({ depth }) => inWave(depth),
  foundation: fluxObjects,
  ownSettings: [configMap({ name: 'argocd-cm', namespace: ARGOCD_NAMESPACE, annotations: NEVER_PRUNE }, HEALTH_RULES)],
  settingsProblems({ repositoryUrl }) {
    const example = 'https://git.example.com/acme/fleet.git or git@git.example.com:acme/fleet.git';
    if (!repositoryUrl) {
      const message = 'Argo CD needs repositoryUrl, because every Application names the repository';
      return [{ path: ['engine'], message, help: `add repositoryUrl, such as ${example}` }];
    }
    if (CLONE_URL.test(repositoryUrl)) return [];
    const message = 'repositoryUrl is not a URL that Argo CD can clone from, or has credentials in it';
    return [{ path: ['repositoryUrl'], message, help: `write it like ${example}` }];
  },
};
