import { afterAll, beforeAll, expect, it } from 'vitest';
import { runStatusController } from '../../controllers/status/index.js';
import { renewableSecrets } from '../../crds/certificate-renewal.js';
import { KubeClient } from '../../kube/index.js';
import { cluster, fleetOf, synth } from '../support/fleet.js';
import { describeLab, eventually, startApiServer } from '../support/lab/index.js';
import { namespaceNamed, prepareForController } from '../support/status-controller.js';

const ROTATE = 'certs.steward.butlerlabs.dev/rotate';

// The test plays Steward, which answers an empty annotation with a new certificate and the time.
describeLab("renewing a hosted control plane's certificates, with the rights that are rendered", () => {
  let server, kubeconfig: string, stop: () => Promise<void>;
  const passes: string[] = [];

  async function start() {
    const [client, abort] = [await KubeClient.load({ path: kubeconfig }), new AbortController()];
    const debug = (_, { controller, outcome }: any = {}) => controller === 'renewal' && passes.push(outcome);
    const log = { debug, info() {}, warn() {}, error() {} };
    const running = runStatusController({ client, log, listen: { host: '127.0.0.1', port: 0 } }, abort.signal);
    stop = async () => {
      abort.abort();
      await running;
      client.close();
    };
  }

  const secrets = [...renewableSecrets('shop'), 'shop-ca', 'shop-sa-certificate'].map((name) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name, namespace: 'web' },
  }));
  const asked = async () =>
    (await server.list('secrets', 'web')).flatMap(({ metadata }) =>
      metadata.annotations?.[ROTATE] === '' ? metadata.name : [],
    );
  const allAreAsked = () => eventually(async () => expect(await asked()).toEqual(renewableSecrets('shop').sort()));
  const answer = async (time: string) =>
    server.kubectlOrThrow(['annotate', 'secret', ...(await asked()), '-n', 'web', '--overwrite', `${ROTATE}=${time}`]);

  async function pass(cause: () => Promise<unknown>) {
    passes.length = 0;
    await cause();
    await eventually(() => expect(passes).toContain('done'));
  }

  function merge(certificatesIssuedAfter?: string) {
    const rendered = synth(
      fleetOf([cluster('shop', { controlPlane: { version: 'v1.34.3', certificatesIssuedAfter } })]),
    );
    const rights = rendered.objects.filter(({ metadata }) => metadata.name === 'shop-renewal');
    return pass(() => server.apply([...rights, rendered.get('TenantCluster')]));
  }

  /** Later than all that exists, though the API server counts whole seconds. */
  const soon = () => new Date(Date.now() + 1000).toISOString();

  beforeAll(async () => {
    server = await startApiServer();
    kubeconfig = await prepareForController(server);
    await server.apply([namespaceNamed('web'), ...secrets]);
    await start();
  });

  afterAll(async () => {
    await stop?.();
    await server?.stop();
  });

  it('asks once for each certificate but the authorities, whatever is reverted, restarted or restored', async () => {
    const first = soon();
    await merge(first);
    await allAreAsked();
    await answer('2020-01-01T00:00:00Z');

    await merge(undefined);
    await merge(first);
    await stop();
    await pass(start);
    expect(await asked()).toEqual([]);

    const second = soon();
    await merge(second);
    await allAreAsked();

    // A restore makes the Secrets anew.
    await stop();
    await server.kubectlOrThrow(['delete', 'secrets', '--all', '-n', 'web']);
    await eventually(() => expect(Date.now()).toBeGreaterThan(Date.parse(second) + 1000));
    await server.apply(secrets);
    await pass(start);
    expect(await asked()).toEqual([]);
  });
});
