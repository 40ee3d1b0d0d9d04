// What a configuration must hold whatever the user's patches say. A JSON patch easily replaces a whole list.
import { isDeepStrictEqual } from 'node:util';
import { TALOS_TRUST, TALOS_TRUST_FILE } from '../../crds/authentication.js';
import type { FullBootstrapSpec } from '../../crds/bootstrap-defaults.js';
import { getAt, mergeValues, withValue, type Mapping } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';
import { minorOf } from '../../lib/units.js';

interface Identity {
  readonly name: string;
  readonly role: string;
}

/** From then on, the host name has a document of its own. */
const FIRST_WITH_HOSTNAME_DOCUMENT = 12;

function withItems(config: Mapping, path: Path, items: readonly object[]): Mapping {
  const present = [getAt(config, path) ?? []].flat();
  const absent = items.filter((item) => !present.some((each) => isDeepStrictEqual(each, item)));
  return withValue(config, path, [...present, ...absent]);
}

/** Adds the host name, and the file by which the API server trusts the fleet's issuer. A DaemonSet keeps that current. */
export function withEssentials(config: Mapping, { talos }: FullBootstrapSpec, { name, role }: Identity): Mapping {
  const namesItself = minorOf(talos.version) < FIRST_WITH_HOSTNAME_DOCUMENT;
  let next = namesItself ? withValue(config, ['machine', 'network', 'hostname'], name) : config;
  if (role === 'worker') return next;
  next = mergeValues(next, { cluster: { apiServer: { extraArgs: TALOS_TRUST.extraArgs } } });
  next = withItems(next, ['cluster', 'apiServer', 'extraVolumes'], TALOS_TRUST.extraVolumes);
  return withItems(next, ['machine', 'files'], [TALOS_TRUST_FILE]);
}

/** What the patches have done that cannot be put right here, with the remedy. */
export function lostEssential(
  config: Mapping,
  { network }: FullBootstrapSpec,
  { name, role }: Identity,
): string | undefined {
  const at = (path: string): unknown => getAt(config, path.split('.'));
  const isRenamed = (at('machine.network.hostname') ?? name) !== name;
  if (isRenamed || at('machine.kubelet.registerWithFQDN') || at('machine.kubelet.extraArgs.hostname-override')) {
    return 'renames the Node, which must have the name of its machine; remove that patch';
  }
  if (role === 'worker') return undefined;
  if (network.virtualIP && !JSON.stringify(at('machine.network.interfaces') ?? []).includes('"vip":')) {
    return 'removes the virtual IP; add to /machine/network/interfaces/- instead, or set spec.network.virtualIP to false';
  }
  // kube-apiserver does not start with both these flags and an authentication file.
  const hasOidcFlags = Object.keys(at('cluster.apiServer.extraArgs') ?? {}).some((flag) => flag.startsWith('oidc-'));
  return hasOidcFlags ? "sets the API server's oidc flags; declare an IdentityProvider instead" : undefined;
}
