// All that can be found wrong before a machine exists. It changes nothing, and goes on after a failure.
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { checkTalosConfig } from '../../controllers/bootstrap/index.js';
import type { Check } from '../../controllers/machines/driver.js';
import { checkProvider } from '../../controllers/machines/index.js';
import { requireRecentTalosctl } from '../../controllers/talos/talosctl.js';
import { machineRequestsOf } from '../../crds/bootstrap-machines.js';
import { addBootstrap, takesCredentials } from '../../gitops/bootstrap/operation.js';
import { InvalidFleet } from '../../gitops/diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { inScratchFolder } from '../../gitops/git/commit.js';
import { Git } from '../../gitops/git/git.js';
import { gitAccess, requireSshKey, type GitAccess } from '../install/git-access.js';
import { INSTALLERS } from '../install/installers.js';
import { loadEngineManifests, type InstallInputs } from '../install/plan.js';
import { checkChart } from './cni.js';
import { explained } from './failure.js';
import { requestsAmong, talosEntry } from './objects.js';
import { cniOf, plannedBootstrap } from './planned.js';
import { isOnPath } from '../../lib/node/processes.js';
import type { Run } from './run.js';
import { count } from '../../lib/text.js';

type Finding = Omit<Check, 'subject'> & { readonly subject: string };

const API_PORT = 6443;
const PROBE_MS = 2000;
const isLoopback = (host = ''): boolean => /^(localhost$|127\.|\[::1\]$)/.test(host);

async function checkTools({ env, fleet, config, store }: Run): Promise<string> {
  const isBuilding = store.state.stage === 'Building';
  const needed = [...(isBuilding ? ['talosctl'] : []), 'helm', ...(takesCredentials(fleet, config) ? ['sops'] : [])];
  const missing = needed.filter((program) => !isOnPath(program, env));
  if (missing.length > 0)
    throw new ButlerError(`there is no ${missing.join(' or ')} on PATH`, `install ${missing.join(' and ')}`);
  if (isBuilding) await requireRecentTalosctl({ env });
  return needed.join(', ');
}

async function checkAddressIsFree(address: string): Promise<string> {
  const socket = connect(API_PORT, address);
  const isTaken = await once(socket, 'connect', { signal: AbortSignal.timeout(PROBE_MS) }).then(
    () => true,
    () => false,
  );
  socket.destroy();
  if (!isTaken) return `nothing answers at ${address} yet`;
  throw new ButlerError(
    `something answers at ${address}:${API_PORT}, which is to be the virtual IP`,
    'choose a free address; for a load balancer of your own, set spec.network.virtualIP to false',
  );
}

/** Asks as the cluster will: with its token, and none of the user's own credentials. */
async function tryReading({ url, token, username, ca }: GitAccess, { env }: Run): Promise<string> {
  const { status, stderr } = await inScratchFolder(async (folder) => {
    if (ca) await writeFile(join(folder, 'ca.crt'), ca);
    const header = token && `Authorization: Basic ${Buffer.from(`${username}:${token}`).toString('base64')}`;
    const bare = {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => /^PATH$|_proxy$/i.test(name))),
      ...{ HOME: folder, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: devNull, GIT_TERMINAL_PROMPT: '0' },
      ...(ca && { GIT_SSL_CAINFO: join(folder, 'ca.crt') }),
      ...(header && { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'http.extraHeader', GIT_CONFIG_VALUE_0: header }),
    };
    return new Git(folder, bare).attempt(['ls-remote', '--', url, 'HEAD']);
  });
  if (status === 0) return `${url} can be read ${token ? 'with the token' : 'by anyone'}`;
  if (/could not read Username|Authentication failed|not found|error: 40\d/.test(stderr)) {
    const remedy = token ? 'check the URL, the token and --git-username' : 'pass --git-token-file';
    throw new ButlerError(`${url} refuses ${token ? 'the token' : 'a reader without a token'}`, remedy);
  }
  if (/certificate/i.test(stderr)) throw new ButlerError(`cannot trust ${url}: ${stderr}`, 'pass --git-ca-file');
  return `${url} does not answer here, so make sure that the cluster can reach it`;
}

async function checkSource(run: Run, inputs: InstallInputs): Promise<string> {
  const git = gitAccess(run.fleet.intent.settings, { gitUrl: inputs.gitUrl, remoteUrl: run.site.remoteUrl }, inputs);
  requireSshKey(git);
  const { controlPlaneEndpoint } = plannedBootstrap(run).spec.cluster;
  if (isLoopback(git.address.hostname) && !isLoopback(controlPlaneEndpoint))
    throw new ButlerError(`the new cluster cannot reach ${git.url}`, 'pass a URL that it can reach with --git-url');
  return git.address.protocol === 'ssh:' ? `the cluster must be able to reach ${git.url}` : tryReading(git, run);
}

async function checkEngine(run: Run, inputs: InstallInputs): Promise<string> {
  const installer = INSTALLERS[run.fleet.intent.settings.engine];
  const { version = '' } = await loadEngineManifests(installer, inputs, run);
  return `${installer.title} ${version}`.trim();
}

async function attempt(subject: string, check: () => string | Promise<string>): Promise<Finding> {
  try {
    return { subject, ok: true, message: await check() };
  } catch (thrown) {
    const error = explained(thrown);
    if (!(error instanceof ButlerError) || error instanceof InvalidFleet) throw error;
    return { subject, ok: false, message: error.message, remedy: error.help };
  }
}

async function* findings(run: Run): AsyncGenerator<Finding> {
  const { config, env, fleet, install, site, store, temporary } = run;
  const { state } = store;
  const { metadata, spec } = plannedBootstrap(run);
  const isUntouched = requestsAmong(state.objects).length === 0;
  const tools = await attempt('tools', () => checkTools(run));
  yield tools;
  if (state.stage === 'Building') {
    yield await attempt('temporary cluster', () => temporary.check().then(() => temporary.description));
    const requests = machineRequestsOf(metadata, spec, talosEntry(state, 'id') ?? state.id);
    const access = { config: config.provider, credentials: state.credentials };
    for (const check of await checkProvider(access, { machines: requests.map((request) => request.spec) })) {
      // The driver's remedy is for a fleet that is running.
      const remedy = check.remedy?.replace(
        /run `butleradm secret set[^`]*`/,
        'correct them in the config, or pass --credential',
      );
      yield { ...check, remedy };
    }
  }
  const { controlPlaneEndpoint: address, kubernetesVersion } = spec.cluster;
  if (isUntouched && address && spec.network.virtualIP)
    yield await attempt('endpoint', () => checkAddressIsFree(address));
  if (isUntouched && tools.ok) {
    yield await attempt('talos', async () => {
      await checkTalosConfig(spec, { env });
      return `Talos ${spec.talos.version} with Kubernetes ${kubernetesVersion}`;
    });
    yield await attempt('pod network', async () => {
      const cni = cniOf(fleet);
      await checkChart(cni, kubernetesVersion, { env, folder: store.folder });
      return `Cilium ${cni.chart.version} from ${cni.chart.repository}`;
    });
    yield await attempt('fleet', async () => {
      await site.vet(addBootstrap(config, run.facts));
      return `${fleet.intent.settings.name} can be ${site.isNew ? 'started in' : 'proposed to at'} ${site.remoteUrl ?? site.workspace.root}`;
    });
  }
  if (!install) return;
  const source = await attempt('source', () => checkSource(run, install));
  yield source;
  if (source.ok && isUntouched) yield await attempt('engine', () => checkEngine(run, install));
}

export async function preflight(run: Run): Promise<void> {
  let failures = 0;
  run.notify('Preflight');
  for await (const { subject, ok, message, remedy } of findings(run)) {
    run.notify(`  ${ok ? 'ok    ' : 'FAILED'}  ${subject}: ${message}${remedy ? `\n          fix: ${remedy}` : ''}`);
    if (!ok) failures++;
  }
  if (failures > 0)
    throw new ButlerError(`${count(failures, 'check')} of the preflight failed, so nothing was changed`);
}
