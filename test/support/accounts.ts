// A program's account with exactly the rights that a fleet renders for it.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { synth, type FleetFiles } from './fleet.js';
import { installed, ONLY_PROGRAMS } from './installation.js';
import type { ApiServer } from './lab/api-server.js';

const SYSTEM = 'butler-system';

/** The path of a kubeconfig for an account of butler-system that exists. */
export async function kubeconfigOf(server: ApiServer, account: string) {
  const token = await server.kubectlOrThrow(['create', 'token', account, '-n', SYSTEM, '--duration=2h']);
  const path = join(dirname(server.kubeconfig), `${account}.kubeconfig`);
  writeFileSync(path, server.kubeconfigText.replace(server.token, token.trim()), { mode: 0o600 });
  return path;
}

/**
 * Applies the account of a program such as butler-provider-aws, every rendered role that is bound to it, and their
 * namespaces. Gives the path of its kubeconfig. The fleet must have an installation that runs the program.
 */
export async function renderedAccount(
  server: ApiServer,
  account: string,
  fleet: FleetFiles = installed(ONLY_PROGRAMS),
) {
  const { objects, get } = synth(fleet);
  const bindings = objects.filter(({ subjects }) =>
    subjects?.some(
      ({ kind, name, namespace }) => kind === 'ServiceAccount' && name === account && namespace === SYSTEM,
    ),
  );
  const roles = objects.filter(({ kind, metadata: { name, namespace } }) =>
    bindings.some(
      ({ roleRef, metadata }) =>
        roleRef.kind === kind && roleRef.name === name && (kind === 'ClusterRole' || metadata.namespace === namespace),
    ),
  );
  const namespaces = [...new Set(bindings.flatMap(({ metadata }) => metadata.namespace ?? []))];
  await server.apply([
    ...namespaces.map((name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } })),
    get('ServiceAccount', account),
    ...roles,
    ...bindings,
  ]);
  return kubeconfigOf(server, account);
}
