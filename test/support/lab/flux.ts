import { mkdtempSync, readFileSync } from 'node:fs';
import type { ApiServer } from './api-server.js';
import { startController } from './controller.js';
import { installCrds, installFluxManifests } from './crds.js';
import { eventually } from './eventually.js';
import { controllerFile } from './locations.js';
import { freeAddress } from './ports.js';
import type { Daemon } from './processes.js';
import { startInSandbox } from './sandbox.js';

export type Flux = Awaited<ReturnType<typeof startFlux>>;

export const fluxBinaries = ['source-controller', 'source-watcher', 'kustomize-controller'];

const namespace = 'flux-system';
const root = { name: 'flux-system', namespace };

const commonFlags = ['--metrics-addr=0', '--log-encoding=console'];
// Flux's defaults wait up to 15 minutes between attempts.
const HASTY = ['--requeue-dependency=2s', '--max-retry-delay=5s'];
const AS_INSTALLED = ['--requeue-dependency=5s'];
export const READS_ARTIFACTS = '--feature-gates=ExternalArtifact=true';

interface Options {
  readonly helm?: boolean;
  /** With the flags of `butleradm install`, and Go's own garbage collection. */
  readonly asInstalled?: boolean;
  /** False for a Flux as the first release installed it. */
  readonly watcher?: boolean;
}

/** Flux's real source and kustomize controllers and source-watcher, and its Helm controller if asked for. */
export function startFlux(apiServer: ApiServer, { helm = false, asInstalled = false, watcher = true }: Options = {}) {
  return startInSandbox('flux', async (sandbox) => {
    if (!(await apiServer.get('deployment', 'source-controller', namespace))) await installFluxManifests(apiServer);
    // The controllers may be newer than the flux command.
    await installCrds(apiServer, [controllerFile('crds')]);

    const running = new Map<string, Daemon>();
    const env = { RUNTIME_NAMESPACE: namespace, ...(asInstalled && { GOGC: '100' }) };
    /** Stands for the pod of a Deployment, and replaces the one that it had. */
    async function run(deployment: string, ...flags: string[]) {
      await running.get(deployment)?.stop();
      const program = deployment.replace(/-shard\d+$/, '');
      const pace = program === 'notification-controller' ? [] : asInstalled ? AS_INSTALLED : HASTY;
      running.set(
        deployment,
        await startController(sandbox, apiServer, program, [...commonFlags, ...pace, ...flags], env),
      );
    }
    const addresses: Record<string, string> = {};
    /** Each start has the same address and an empty volume, as in a cluster. */
    async function runWithStorage(name: string) {
      const [address, path] = [(addresses[name] ??= await freeAddress()), mkdtempSync(sandbox.path(`${name}-`))];
      await run(name, `--storage-path=${path}`, `--storage-addr=${address}`, `--storage-adv-addr=${address}`);
    }
    const flags = [...(watcher ? [READS_ARTIFACTS] : []), ...(asInstalled ? ['--concurrent=20'] : [])];
    await Promise.all([
      runWithStorage('source-controller'),
      watcher && runWithStorage('source-watcher'),
      run('kustomize-controller', '--no-remote-bases', ...flags),
      helm && run('helm-controller', ...flags),
    ]);

    const peakMegabytes = () =>
      [...running].map(([name, { pid }]) => {
        const kilobytes = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
        return [name, (Number(kilobytes) * 1024) / 1e6] as const;
      });

    /** Gives the object once its present generation is Ready. A timeout reports its condition and the logs. */
    function ready(kind: string, name: string, inNamespace = namespace) {
      const check = async () =>
        requireReady(await apiServer.get(kind, name, inNamespace), `${kind} ${inNamespace}/${name}`);
      return eventually(check, { logs: sandbox.logs });
    }

    /** Makes the source fetch now, and gives the commit it got. Kustomizations follow by themselves. */
    async function reconcile(): Promise<string> {
      const request = new Date().toISOString();
      const annotation = `reconcile.fluxcd.io/requestedAt=${request}`;
      await apiServer.kubectlOrThrow([
        'annotate',
        'gitrepository',
        root.name,
        '-n',
        namespace,
        '--overwrite',
        annotation,
      ]);
      const fetched = async () => {
        const { status } = requireReady(await apiServer.get('gitrepository', root.name, namespace), 'the source');
        if (status.lastHandledReconcileAt !== request) throw new Error('the source has not fetched yet');
        return status.artifact.revision.split(':').at(-1);
      };
      return eventually(fetched, { logs: sandbox.logs });
    }

    /** Creates the root source and Kustomization, and gives the first commit fetched. */
    async function syncFrom({ url, branch = 'main', path = './', interval = '1m' }: Record<string, string>) {
      await apiServer.apply(rootObjects(url, branch, path, interval));
      return reconcile();
    }

    return { syncFrom, reconcile, ready, run, runWithStorage, peakMegabytes, running };
  });
}

function requireReady(object: any, title: string) {
  if (!object) throw new Error(`${title} does not exist`);
  const condition = object.status?.conditions?.find(({ type }: any) => type === 'Ready');
  if (condition?.status === 'True' && condition.observedGeneration === object.metadata.generation) return object;
  throw new Error(`${title} is not ready: ${condition?.message ?? 'it has no status'}`);
}

function rootObjects(url: string, branch: string, path: string, interval: string) {
  return [
    {
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind: 'GitRepository',
      metadata: root,
      spec: { url, ref: { branch }, interval },
    },
    {
      apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
      kind: 'Kustomization',
      metadata: root,
      spec: {
        sourceRef: { kind: 'GitRepository', name: root.name },
        path,
        prune: true,
        deletionPolicy: 'Orphan',
        interval: '10m',
        retryInterval: '3s',
      },
    },
  ];
}
