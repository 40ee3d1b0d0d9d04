// The clusters that `--wait` follows when a command is run again, and so has nothing to propose.
import { expect, it } from 'vitest';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { grantAccess, revokeAccess } from '../../gitops/operations/access.js';
import { disableAddon, enableAddon } from '../../gitops/operations/addons.js';
import { apply } from '../../gitops/operations/apply.js';
import { deleteCluster, setProtection } from '../../gitops/operations/delete-cluster.js';
import { editClusterFile, together } from '../../gitops/operations/edit-cluster.js';
import { updateTemplates } from '../../gitops/operations/kept-templates.js';
import { scaleCluster } from '../../gitops/operations/pools.js';
import { updateTeam } from '../../gitops/operations/teams.js';
import { upgradeCluster } from '../../gitops/operations/upgrade.js';
import { prepareChange } from '../../gitops/proposals/prepare.js';
import { merged } from '../support/change.js';
import { cluster, fleetOf, resource, toText } from '../support/fleet.js';

const small = (name: string) => cluster(name, { networking: {} });
const grant = resource(
  'ClusterAccess',
  'cart-support',
  { clusterRef: { name: 'cart' }, group: 'support', role: 'viewer' },
  { namespace: 'web' },
);
const FLEET = fleetOf([small('shop'), small('cart'), grant]);
const [shop, cart] = [{ name: 'shop' }, { name: 'cart' }];
const support = { kind: 'group', name: 'support', role: 'viewer' } as const;
const applying = (...objects: object[]) =>
  apply({ files: [new SourceFile('given.yaml', Buffer.from(toText(objects)))] });
const scale = scaleCluster({ ...shop, replicas: 3 });

it.each([
  ['a scale', scale, ['web/shop']],
  ['an edit by flags', together([scale, upgradeCluster(shop, 'v1.34.3')]), ['web/shop']],
  ['an edit in an editor', editClusterFile(shop, async (text) => text), ['web/shop']],
  ['new templates', updateTemplates(shop, undefined), ['web/shop']],
  ['protection', setProtection(shop, false), ['web/shop']],
  ['a deletion', deleteCluster(shop), ['web/shop']],
  ['enabling an addon', enableAddon(shop, 'grafana', { values: {} }), ['web/shop']],
  ['disabling an addon', disableAddon(shop, 'grafana'), ['web/shop']],
  ['a grant', grantAccess(cart, support, undefined), ['web/cart']],
  ['a revocation', revokeAccess(cart, support), ['web/cart']],
  ['a file of several clusters', applying(small('shop'), small('cart')), ['web/shop', 'web/cart']],
  ["a file with a cluster's grant", applying(grant), ['web/cart']],
  ['a change to a team', updateTeam('web', [[['displayName'], 'Web']]), undefined],
])('names the clusters of %s', async (_, operation, clusters) => {
  expect((await prepareChange(merged(FLEET), operation)).clusters).toEqual(clusters);
});
