// The steps of the scenario in which things go wrong, and somebody on call finds out why.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { eventually } from '../support/lab/index.js';
import { bare, listArtifacts, README_PROVIDER, VERSIONS } from '../support/stack/fleet.js';
import { countMachines, expectSettled, machinesOf, uidsOf } from '../support/stack/observe.js';
import { BROKEN_BUILD, MENDED_BUILD, type Stack } from '../support/stack/stack.js';
import { minutes } from '../support/stack/user.js';
import { server } from '../support/stack/workload.js';
import { consoleSteps } from './console.js';

type ExpectAsPlanned = (cluster: string, expected: object, line: string, ...more: string[]) => Promise<any>;

const NEWEST = VERSIONS.at(-1)!;

export function incidentSteps(stack: Stack, expectAsPlanned: ExpectAsPlanned) {
  const sick = () => stack.user.clusters.get('sick')!;

  const atConsole = consoleSteps(stack);

  async function merge(line: string, ...more: string[]) {
    const plan = await stack.user.land(line, ...more);
    await stack.user.sync();
    return plan;
  }

  /** The diagnosis, the status, `cluster get`, `--wait` and the console must all say it. */
  async function expectStuck(link: string, reason: string, words: RegExp, limit = 4) {
    const { user } = stack;
    const found = await eventually(
      async () => {
        const { status, stdout } = await user.attempt('butlerctl cluster diagnose sick -o json');
        const { cause } = JSON.parse(stdout);
        expect({ status, ...cause }).toMatchObject({ status: 1, link, reason, message: expect.stringMatching(words) });
        const { conditions } = (await user.management.get('tenantcluster', 'sick', 'butler-tenants')).status;
        expect(conditions.find(({ type }: any) => type === 'Stuck').message).toMatch(words);
        expect(/^Stuck: +(.*)/m.exec((await user.ok('butlerctl cluster get sick')).stdout)?.[1]).toMatch(words);
        if (link !== 'addons')
          expect((await user.attempt('butlerctl cluster resume sick --wait --timeout 3s')).stderr).toMatch(words);
        console.info((await user.attempt('butlerctl cluster diagnose sick')).stdout);
        return cause;
      },
      { ...minutes(limit), interval: 15_000 },
    );
    await atConsole.expectStuck(words);
    return found;
  }

  atConsole.install();

  it('finds that a control plane has no load-balancer address', async () => {
    const { user } = stack;
    const images = [MENDED_BUILD, BROKEN_BUILD].map((image) => ({ ...image, storageClassName: undefined }));
    await user.change(
      'butlerctl apply -f',
      user.file('provider.yaml', { ...README_PROVIDER, spec: { ...README_PROVIDER.spec, images } }),
    );
    const hogs = Array.from({ length: 21 }, (_, index) => ({
      ...{
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name: `hog-${index}`, namespace: 'default', labels: { hog: 'yes' } },
      },
      spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
    }));
    await user.management.apply(hogs);
    const create = `butlerctl cluster create sick --workers 1 --control-plane-replicas 1 --image ${BROKEN_BUILD.name} -f`;
    await merge(create, user.file('sick.yaml', bare('sick')));
    try {
      const { event } = await expectStuck(
        'control plane',
        'NoLoadBalancerAddress',
        /Service sick has no load-balancer address/,
      );
      expect(event).toMatch(/no available IPs/);
    } finally {
      await user.management.kubectlOrThrow(['delete', 'services', '--namespace=default', '--selector=hog']);
    }
  });

  it('finds a machine that never joins', async () => {
    await expectStuck('nodes', 'MachineNotJoined', /Machine sick-default-\S+ runs, but no Node has joined/, 10);
  });

  it('finds nothing once the cluster is mended', async () => {
    await expectAsPlanned('sick', { replaced: 1 }, `butlerctl cluster scale sick --image ${MENDED_BUILD.name}`);
    await (await stack.user.tenant('sick')).apply(server(await listArtifacts(stack)));
    await expectSettled(sick(), [NEWEST]);
    await eventually(
      async () => expect((await stack.user.ok('butlerctl cluster diagnose sick')).stdout).toContain('Nothing is stuck'),
      minutes(2),
    );
  });

  it('makes no machine while it is paused, and then those that the resume plans', async () => {
    const { user } = stack;
    await expectAsPlanned('sick', { rating: 'safe' }, 'butlerctl cluster pause sick');
    const { made } = await countMachines(user, 'sick', async () => {
      await user.change('butlerctl cluster scale sick --workers 2');
      await sleep(20_000);
    });
    expect(made).toBe(0);
    expect((await user.ok('butlerctl cluster list')).stdout).toMatch(/sick .*Paused +Paused/);
    await expectAsPlanned('sick', { added: 1, rating: 'safe' }, 'butlerctl cluster resume sick');
  });

  it('replaces just the machine that is named, and finds the disruption budget that holds its drain', async () => {
    const { user } = stack;
    const metadata = { name: 'web', namespace: 'default' };
    const spec = { minAvailable: 1, selector: { matchLabels: { app: 'web' } } };
    await sick().apply({ apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec });
    const [
      {
        spec: { nodeName },
      },
    ] = await sick().list('pods', 'default');
    const others = (await machinesOf(user, 'sick')).filter(({ status }) => status.nodeRef.name !== nodeName);
    const replacing = expectAsPlanned('sick', { replaced: 1 }, `butlerctl cluster machine replace sick ${nodeName}`);
    try {
      await expectStuck('machines', 'DrainBlocked', /cannot be drained.*disruption budget web/);
    } finally {
      await sick().kubectlOrThrow(['delete', 'poddisruptionbudget', 'web']);
      await replacing;
    }
    expect(uidsOf(await machinesOf(user, 'sick'))).toEqual(expect.arrayContaining(uidsOf(others)));
  });

  it('restarts a pool', async () => {
    await expectAsPlanned('sick', { replaced: 2 }, 'butlerctl cluster restart sick --pool default');
    await expectSettled(sick(), [NEWEST, NEWEST]);
  });

  atConsole.scale();

  const enable = (values: object) =>
    merge('butlerctl addon enable sick metrics-server --values', stack.user.file('values.yaml', values));

  it('finds a Helm install that fails', async () => {
    await enable({ replicas: -1 });
    await expectStuck('addons', 'AddonFailed', /Addon metrics-server: Helm install failed.*replicas/);
  });

  it('finds an image that cannot be pulled', async () => {
    await enable({ replicas: 1, image: { tag: 'absent' } });
    await expectStuck('addons', 'AddonImageNotPulled', /cannot pull \S+metrics-server:absent/, 5);
  });

  it('finds a datastore that is full', async () => {
    const { management } = stack.user;
    const { spec } = await management.get('statefulset', 'steward-etcd', 'steward-system');
    const [{ command }] = spec.template.spec.containers;
    const value = command.map((each: string) => each.replace(/(?<=--quota-backend-bytes=).*/, '500000'));
    const patch = JSON.stringify([{ op: 'replace', path: '/spec/template/spec/containers/0/command', value }]);
    await management.kubectlOrThrow([
      'patch',
      'statefulset/steward-etcd',
      '--namespace=steward-system',
      '--type=json',
      '--patch',
      patch,
    ]);
    await expectStuck('control plane', 'DatastoreFull', /database space exceeded/, 6);
  });
}
