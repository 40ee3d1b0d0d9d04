import { FLUX_RELEASE } from '../../constructs/engines/argocd-flux.js';
import { shardWorkloads } from '../../constructs/engines/shards.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { FLEET_SOURCE, FLUX_NAMESPACE, KUSTOMIZE_API, SOURCE_API } from '../../constructs/upstream/flux.js';
import type { Condition, KubeClient, LiveObject } from '../../kube/index.js';
import { getAt, withValue } from '../../lib/data.js';
import { apply, DEPLOYMENT, find } from './cluster.js';
import { runShards } from './flux-shards.js';
import { rootPath, type Installer } from './installer.js';
import { argumentsOf, ARGUMENTS } from './workloads.js';

const SOURCE = { apiVersion: SOURCE_API, kind: 'GitRepository' };
const ROOT = { apiVersion: KUSTOMIZE_API, kind: 'Kustomization' };
const SOURCE_NAME = { name: FLEET_SOURCE.name, namespace: FLUX_NAMESPACE };
const ROOT_NAME = { name: 'butler', namespace: FLUX_NAMESPACE };

const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';
const UNUSED = /^image-.*-controller$/;

/** An install holds a worker until its pods are ready, as a layer does, and there are four by default. */
const FLAGS: Readonly<Record<string, readonly string[]>> = {
  'kustomize-controller': ['--concurrent=20', '--requeue-dependency=5s', '--no-remote-bases=true'],
  'helm-controller': ['--concurrent=20'],
};

const READS_ARTIFACTS = '--feature-gates=ExternalArtifact=true';

const missingFlagOf = (name: string, args: readonly string[]): string | undefined =>
  name in FLAGS && !args.some((flag) => /\bExternalArtifact=true\b/.test(flag)) ? READS_ARTIFACTS : undefined;

function withFlags(deployment: LooseManifest): LooseManifest {
  const args = argumentsOf(deployment);
  const isNew = (flag: string): boolean => !args.some((each) => each.split('=')[0] === flag.split('=')[0]);
  const { name } = deployment.metadata;
  const added = FLAGS[name]?.filter(isNew).concat(missingFlagOf(name, args) ?? []);
  return added ? withValue(deployment, ARGUMENTS, [...args, ...added]) : deployment;
}

const textAt = (object: unknown, ...path: string[]): string | undefined => getAt(object, path) as string | undefined;

/** What it waits for, unless it is ready and has seen the last request to run. */
function waitOf(title: string, object: LiveObject | undefined): string | undefined {
  const conditions = (getAt(object, ['status', 'conditions']) ?? []) as Condition[];
  const ready = conditions.find(({ type }) => type === 'Ready');
  const isCurrent =
    ready?.observedGeneration === object?.metadata.generation &&
    textAt(object, 'status', 'lastHandledReconcileAt') === object?.metadata.annotations?.[REQUESTED_AT];
  if (ready?.status === 'True' && isCurrent) return undefined;
  return `${title}: ${(ready?.status !== 'True' && ready?.message) || 'Flux has not looked at it yet'}`;
}

const isManaged = (source?: LiveObject): boolean => !!source?.metadata.labels?.['kustomize.toolkit.fluxcd.io/name'];

const read = (client: KubeClient): Promise<[LiveObject | undefined, LiveObject | undefined]> =>
  Promise.all([find(client, SOURCE, SOURCE_NAME), find(client, ROOT, ROOT_NAME)]);

export const flux: Installer = {
  title: 'Flux',
  namespace: FLUX_NAMESPACE,
  oldestVersion: '2.9.0',
  release: FLUX_RELEASE.targetRevision,
  manifestsUrl: `${FLUX_RELEASE.repoURL}/releases/download/${FLUX_RELEASE.targetRevision}/install.yaml`,
  manifestsSha256: '9eb86c5f9d606b2ac2cfe71223ab2f23faa2d59ccb21df4e08e5610e54d535f8',
  controller: { ...DEPLOYMENT, name: 'kustomize-controller' },
  root: { ...ROOT, ...ROOT_NAME },
  companions: ['source-controller', 'source-watcher', 'helm-controller'],
  // Flux 2.N comes with kustomize-controller 1.N. Their patch numbers are unrelated.
  versionOf: (imageVersion) =>
    imageVersion.replace(/^(\d+)\.(\d+).*/, (_, major, minor) => `${Number(major) + 1}.${minor}`),

  adapt: (objects) =>
    objects
      .filter(({ kind, metadata }) => !(['Deployment', 'Service'].includes(kind) && UNUSED.test(metadata.name)))
      .map((each) => (each.kind === 'Deployment' ? withFlags(each) : each)),

  missingFlagOf,
  shards: { workloads: shardWorkloads, run: runShards },

  faultOf: (args) =>
    args.find((flag) =>
      /^--(no-cross-namespace-refs(=true)?$|default-service-account(=.|$)|watch-all-namespaces=false)/.test(flag),
    ),

  async followed(client) {
    const [source, root] = await read(client);
    const url = textAt(source, 'spec', 'url');
    if (!url) return undefined;
    const branch = textAt(source, 'spec', 'ref', 'branch');
    return { url, branch, path: textAt(root, 'spec', 'path'), isManaged: isManaged(source) };
  },

  async addSource(client, settings, git) {
    const [source] = await read(client);
    if (!isManaged(source)) {
      const secretRef = { name: FLEET_SOURCE.name };
      const spec = { url: git.address.href, ref: { branch: settings.baseBranch }, secretRef, interval: '1m' };
      await apply(client, { ...SOURCE, metadata: SOURCE_NAME, spec });
    }
    // New credentials are then tried at once, and an earlier success is not taken for theirs.
    const annotations = { [REQUESTED_AT]: new Date().toISOString() };
    await client.patch(SOURCE, SOURCE_NAME, { metadata: { annotations } });
  },

  async startSync(client, settings) {
    await apply(client, {
      ...ROOT,
      metadata: ROOT_NAME,
      spec: {
        sourceRef: { kind: SOURCE.kind, name: SOURCE_NAME.name },
        path: `./${rootPath(settings)}`,
        prune: true,
        deletionPolicy: 'Orphan',
        interval: '10m',
        retryInterval: '30s',
      },
    });
  },

  async progress(client) {
    const [source, root] = await read(client);
    const waitingFor = waitOf('GitRepository flux-system', source) ?? waitOf('Kustomization butler', root);
    if (waitingFor) return { waitingFor };
    const revision = textAt(root, 'status', 'lastAppliedRevision');
    return revision === textAt(source, 'status', 'artifact', 'revision')
      ? { revision: revision?.split(':').at(-1) }
      : { waitingFor: 'Kustomization butler: the newest commit is not applied yet' };
  },
};
