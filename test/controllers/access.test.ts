import { afterAll, beforeAll, expect, it } from 'vitest';
import { parse } from 'yaml';
import { renderedAccount } from '../support/accounts.js';
import { Scratch } from '../support/cli.js';
import { cluster, filesIn, fleetOf, harvesterProvider, objectsIn } from '../support/fleet.js';
import {
  crdsEstablished,
  describeControllers,
  eventually,
  fluxBinaries,
  startApiServer,
  startFlux,
  startGitea,
} from '../support/lab/index.js';
import { controllerFile } from '../support/lab/locations.js';
import { email, identityProvider } from '../support/rights.js';
import { startController } from '../support/status-controller.js';

describeControllers('grants, from the command to the tenant', [...fluxBinaries, 'helm-controller'], () => {
  let fleet, management, tenant, gitea, flux, repository, controller;

  const may = async (server, ...args: string[]) =>
    (await server.kubectl(['auth', 'can-i', ...args])).stdout.trim() === 'yes';
  const becomes = (allowed: boolean, server, ...args: string[]) =>
    eventually(async () => expect(await may(server, ...args)).toBe(allowed), { logs: flux.logs });
  const READS_STATUS = ['get', 'tenantclusters/shop', '--namespace=web', `--as=oidc:${email('guest')}`];
  const rosterBecomes = (roles: object[] | undefined) =>
    eventually(async () => {
      const roster = await management.get('configmap', 'shop-roster', 'web');
      expect(roster && parse(roster.data['roster.yaml']).roles).toEqual(roles);
    }, flux);

  async function land(line: string) {
    await fleet.land(`butlerctl access ${line}`);
    fleet.git('push', '--quiet', repository.pushUrl, 'main');
    await flux.reconcile();
  }

  beforeAll(async () => {
    fleet = new Scratch();
    const off = { enabled: false };
    const addons = { cni: off, loadBalancer: off, certManager: off, storage: off, ingress: off };
    [management, tenant, gitea] = await Promise.all([
      startApiServer({ crds: [controllerFile('crds'), 'cluster-api/cluster.x-k8s.io_clusters.yaml'] }),
      startApiServer({ controllerManager: true }),
      startGitea(),
      fleet.startFleet(
        fleetOf([cluster('shop', { addons, networking: {} })], [harvesterProvider(), identityProvider()]),
      ),
    ]);
    // Without the admin that init records, the last grant is the last role in the cluster.
    fleet.git('rm', '--quiet', '-r', '--ignore-unmatch', 'fleet/platform/users');
    await fleet.push();
    flux = await startFlux(management, { helm: true });
    await gitea.createUser('platform');
    repository = await gitea.createRepository('platform', 'fleet');
    fleet.git('push', '--quiet', repository.pushUrl, 'main');

    const rendered = (folder: string) =>
      objectsIn(Object.fromEntries(Object.entries(filesIn(fleet.cwd)).filter(([path]) => path.startsWith(folder))));
    await management.apply(rendered('rendered/platform/base'));
    await crdsEstablished(management);
    const [sync] = rendered('rendered/namespaces/web/cluster-shop');
    // No provider runs here, so the unit is applied without its Cluster API objects.
    const patch = '$patch: delete\napiVersion: v1\nkind: Any\nmetadata: { name: any }';
    const kubeconfig = { name: 'shop-kubeconfig', namespace: 'web' };
    await management.apply([
      ...rendered('rendered/namespaces/web/namespace'),
      ...rendered('rendered/platform/rights'),
      ...rendered('rendered/sync').filter(({ kind }) => kind === 'ArtifactGenerator'),
      { apiVersion: 'v1', kind: 'Secret', metadata: kubeconfig, stringData: { value: tenant.kubeconfigText } },
      { ...sync, spec: { ...sync.spec, patches: [{ target: { group: '.*cluster.x-k8s.io' }, patch }] } },
      {
        apiVersion: 'source.toolkit.fluxcd.io/v1',
        kind: 'GitRepository',
        metadata: { name: 'flux-system', namespace: 'flux-system' },
        spec: { url: repository.url, ref: { branch: 'main' }, interval: '1m' },
      },
    ]);
    controller = startController(await renderedAccount(management, 'butler-controller'));
  });

  afterAll(async () => {
    await Promise.all([controller?.stop(), flux?.stop(), management?.stop(), tenant?.stop(), gitea?.stop()]);
    fleet?.remove();
  });

  it('binds the roles in the tenant, and keeps the roster to the grants, the last one too', async () => {
    await becomes(true, tenant, 'create', 'namespaces', '--as=anyone', '--as-group=butler:admin');
    await becomes(true, tenant, 'get', 'namespaces', '--as=anyone', '--as-group=butler:viewer');
    expect(await may(tenant, 'create', 'namespaces', '--as=anyone', '--as-group=butler:viewer')).toBe(false);

    const guest = { kind: 'user', name: email('guest'), role: 'admin', expiresAt: expect.any(String) };
    const support = { kind: 'group', name: 'support', role: 'viewer' };
    await land(`grant shop --user ${email('guest')} --role admin --ttl 8h`);
    await becomes(true, management, ...READS_STATUS);
    // Flux leaves alone the subjects that the controller wrote.
    await controller.stop();
    await land('grant shop --group support');
    await rosterBecomes([support, guest]);
    expect(await may(management, ...READS_STATUS)).toBe(true);

    await land(`revoke shop --user ${email('guest')}`);
    await rosterBecomes([support]);
    await becomes(false, management, ...READS_STATUS);
    await land('revoke shop --group support');
    await rosterBecomes(undefined);
    await eventually(async () => expect(await management.list('clusteraccess')).toEqual([]), flux);
  });
});
