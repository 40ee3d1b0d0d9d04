// Whether a cluster may become this fleet's management cluster. Nothing here writes.
import { posix } from 'node:path';
import { CURRENT_RELEASE } from '../../apps/releases.js';
import type { Fleet } from '../../apps/fleet.js';
import { predecessorIn } from '../../apps/management/check.js';
import { FLEET_IDENTITY } from '../../apps/units/platform.js';
import type { KubeClient, LiveObject } from '../../kube/index.js';
import { getAt } from '../../lib/data.js';
import { GROUP, SYSTEM_NAMESPACE } from '../../crds/kind.js';
import { APPLIED_KINDS, kinds } from '../../crds/kinds.js';
import { minorOf } from '../../lib/units.js';
import { ButlerError } from '../../lib/errors.js';
import { withoutCredentials } from '../../gitops/git/git.js';
import { CONFIG_MAP, CRD, DEPLOYMENT, find } from './cluster.js';
import { parseGitUrl, repositoryOf, type GitAccess } from './git-access.js';
import { rootPath } from './installer.js';
import type { InstallPlan } from './plan.js';
import { imageOf } from './workloads.js';

const OTHER_CLUSTER = 'choose another cluster with --kubeconfig and --context';
const SPEC_FIELDS = ['spec', 'versions', 0, 'schema', 'openAPIV3Schema', 'properties', 'spec', 'properties'];

/** Go Butler's CRDs come from controller-gen by way of Helm, and its TenantCluster has one group of `workers`. */
const isGoButlers = (crd: LiveObject): boolean =>
  ['controller-gen.kubebuilder.io/version', 'meta.helm.sh/release-name'].some(
    (key) => crd.metadata.annotations?.[key],
  ) ||
  (crd.metadata.name.startsWith('tenantclusters.') && !!getAt(crd, [...SPEC_FIELDS, 'workers']));

async function requireNoGoButler(client: KubeClient): Promise<void> {
  const [controller, ...crds] = await Promise.all([
    client.get(DEPLOYMENT, { name: 'butler-controller', namespace: SYSTEM_NAMESPACE }),
    ...APPLIED_KINDS.map((kind) => client.get(CRD, { name: `${kinds[kind].plural}.${GROUP}` })),
  ]);
  const sign = imageOf(controller).includes('butlerdotdev/butler-controller')
    ? controller
    : crds.find((crd) => crd && isGoButlers(crd));
  if (!sign) return;
  throw new ButlerError(
    `${client.server} runs Go Butler: its ${sign.kind} ${sign.metadata.name} would be overwritten`,
    `first stop it and remove its CRDs, as docs/guides/from-go-butler.md says, which deletes no tenant; or ${OTHER_CLUSTER}`,
  );
}

export async function requireSameFleet(client: KubeClient, name: string): Promise<void> {
  const found = getAt(await find(client, CONFIG_MAP, FLEET_IDENTITY), ['data', 'name']);
  if (typeof found === 'string' && found !== name)
    throw new ButlerError(`${client.server} belongs to the fleet ${found}, not ${name}`, OTHER_CLUSTER);
}

/** Two fleets may have one name. Pointed at the wrong one, the engine would apply it over the other's clusters. */
async function requireSameSource(client: KubeClient, plan: InstallPlan): Promise<void> {
  const { settings, git, installer, otherInstallers } = plan;
  for (const other of otherInstallers) {
    if (!(await other.followed(client))?.path) continue;
    throw new ButlerError(
      `${other.title} syncs a fleet to ${client.server} already, and this fleet's engine is ${installer.title}`,
      `${OTHER_CLUSTER}; to change engine, first delete the root named butler in ${other.namespace}, which leaves all else in place`,
    );
  }
  const followed = await installer.followed(client);
  if (!followed || plan.hasMoved) return;
  const { url, branch, path = rootPath(settings) } = followed;
  const isSame =
    repositoryOf(url) === repositoryOf(git.url) &&
    branch === settings.baseBranch &&
    posix.join(path, '.') === rootPath(settings);
  if (isSame) return;
  throw new ButlerError(
    `${client.server} follows ${posix.join(path, '.')} on ${branch} of ${withoutCredentials(url)}, not ${rootPath(settings)} on ${settings.baseBranch} of ${git.url}`,
    `${OTHER_CLUSTER}; or, if that is this very fleet in its old place, pass --moved`,
  );
}

/** The way that the cluster will read the repository. An admin's checkout may use SSH where the cluster has a token. */
export async function accessOf(
  client: KubeClient,
  { installer, git, settings, hasMoved }: InstallPlan,
): Promise<GitAccess> {
  const { url = '', branch, isManaged } = (await installer.followed(client)) ?? {};
  const address = parseGitUrl(url);
  if (!address) return git;
  const hasCredentials = !!(git.token ?? git.sshKey);
  const isElsewhere = repositoryOf(url) !== repositoryOf(git.url) || branch !== settings.baseBranch;
  if (isManaged && (isElsewhere || (hasCredentials && address.protocol !== git.address.protocol))) {
    throw new ButlerError(
      `the cluster's source, ${branch} of ${withoutCredentials(url)}, is itself kept in Git`,
      'change it there first, or leave out the credentials to keep those that it has',
    );
  }
  return hasCredentials || hasMoved || settings.repositoryUrl ? git : { ...git, url, address };
}

async function requireKubernetes(client: KubeClient, { fleet, notify }: InstallPlan): Promise<void> {
  const { version, kubernetes } = fleet.installation?.release ?? CURRENT_RELEASE;
  const { min, max } = kubernetes.management;
  const { gitVersion } = await client.request<{ gitVersion: string }>({ path: '/version' });
  const message = `${client.server} runs Kubernetes ${gitVersion}, and Butler ${version} supports ${min} to ${max}`;
  if (minorOf(gitVersion) < minorOf(min)) throw new ButlerError(message, `upgrade it, or ${OTHER_CLUSTER}`);
  if (minorOf(gitVersion) > minorOf(max)) notify(`${message}.`);
}

export async function checkTarget(client: KubeClient, plan: InstallPlan): Promise<void> {
  await requireKubernetes(client, plan);
  await requireNoGoButler(client);
  await requireSameFleet(client, plan.settings.name);
  await requireSameSource(client, plan);
}

/** Git does not hold the Machines, so a second management cluster would make each of them again. */
export async function requireNoPredecessor(client: KubeClient, fleet: Fleet): Promise<void> {
  const endpoint = predecessorIn(fleet);
  if (!endpoint || (await client.get(CONFIG_MAP, FLEET_IDENTITY))) return;
  throw new ButlerError(
    `the fleet has had a management cluster, at ${endpoint}, and ${client.server} would build all of its clusters a second time`,
    'run `butleradm restore` instead; if none of them has machines, pass --build-clusters',
  );
}
