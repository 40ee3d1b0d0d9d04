import { FLEET_IDENTITY } from '../../apps/units/platform.js';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { manifestSource } from '../../gitops/import/source.js';
import { importClusters, type ImportResult } from '../../gitops/operations/import-clusters.js';
import { operate } from './change.js';
import { type FleetFiles, objectsIn, toText } from './fleet.js';
import type { ApiServer } from './lab/api-server.js';
import { crdsEstablished } from './lab/crds.js';

/** Imports from manifests, in memory. */
export async function importing(fleet: FleetFiles, objects: object[], request = {}, options = {}) {
  const source = manifestSource([new SourceFile('given.yaml', Buffer.from(toText(objects)))]);
  let results: ImportResult[] = [];
  const operation = importClusters(
    request,
    async () => ({ source }),
    (each) => (results = each),
  );
  return { ...(await operate(fleet, operation, options)), results };
}

/** What an engine applies first, as far as commands and the guards against a takeover need it. */
export async function makeManagementCluster(server: ApiServer, files: Record<string, string>) {
  const objects = objectsIn(files);
  await server.apply(objects.filter(({ kind }) => /^(CustomResourceDefinition|Namespace)$/.test(kind)));
  await crdsEstablished(server);
  await server.apply(
    objects.filter(({ metadata: { name } }) => name === FLEET_IDENTITY.name || name.startsWith('butler-no-')),
  );
}
