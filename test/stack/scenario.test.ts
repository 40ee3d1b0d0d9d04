// From a merged pull request to running clusters and back, with nothing but Butler's commands and kubectl.
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { type Credential, endOf, serverIn, statusAt } from '../support/credentials.js';
import { resource } from '../support/fleet.js';
import { eventually } from '../support/lab/index.js';
import {
  bare,
  foundFleet,
  listArtifacts,
  platform,
  README_CREATE,
  README_PROVIDER,
  SHOP,
  VERSIONS,
  VIRTUAL_IP,
} from '../support/stack/fleet.js';
import { MIRROR } from '../support/stack/internet.js';
import {
  countMachines,
  expectRolledOutFrom,
  expectSettled,
  machinesOf,
  podStarts,
  uidsOf,
} from '../support/stack/observe.js';
import { checkRegistry, checksumOfManifests } from '../support/stack/registry.js';
import { People } from '../support/stack/sign-in.js';
import { BROKEN_BUILD, describeStack, MENDED_BUILD, PREPARED_IMAGES } from '../support/stack/stack.js';
import { makeUpstreamCluster, nodeImage, readTemplate } from '../support/stack/upstream-cluster.js';
import { minutes } from '../support/stack/user.js';
import { expectPodsToTalk, server } from '../support/stack/workload.js';
import { incidentSteps } from './incidents.js';
import type { Artifact } from '../support/stack/internet.js';

const NEWEST = VERSIONS.at(-1)!;
const NAMESPACE = 'butler-tenants';

describeStack('a fleet on real Nodes', (stack) => {
  const tenant = (name: string) => stack.user.clusters.get(name)!;
  const ageKey = () => join(stack.user.folder, 'platform.agekey');
  const hostOf = (name: string) => stack.harvester.guests().find(({ host }) => host.name === name)!.host;

  async function fluxManifests() {
    const { mirror } = (await listArtifacts(stack)).find((each) => each.mirror.includes('/manifests/flux:'))!;
    return `oci://${mirror} --engine-sha256 ${await checksumOfManifests(mirror)}`;
  }

  const people = new People(stack);
  const expectConfinedTo = (cluster: string) => people.expectConfinedTo(cluster, NAMESPACE);
  let adminOfLadder: Credential;

  /** Makes a change, and holds its plan to what Cluster API then did. */
  async function expectAsPlanned(cluster: string, expected: object, line: string, ...more: string[]) {
    const pods = stack.user.clusters.has(cluster) ? await podStarts(tenant(cluster)) : [];
    const {
      result: plan,
      made,
      deleted,
    } = await countMachines(stack.user, cluster, () => stack.user.change(line, ...more));
    const { machinesAdded: added, machinesRemoved: removed, machinesReplaced: replaced } = plan.totals;
    console.info(
      `${line}: ${plan.rating}; planned +${added} -${removed} ~${replaced}; ${made} made, ${deleted} deleted`,
    );
    expect({ added, removed, replaced, rating: plan.rating }).toMatchObject({
      added: 0,
      removed: 0,
      replaced: 0,
      ...expected,
    });
    expect({ made, deleted }).toEqual({ made: added + replaced, deleted: removed + replaced });
    if (plan.rating === 'safe' && pods.length > 0)
      expect(await podStarts(tenant(cluster))).toEqual(expect.arrayContaining(pods));
    return plan;
  }

  function expectOnlyTheMirror() {
    const pulled = stack.harvester.guests().flatMap(({ host }) => stack.internet.pulledBy(host.address));
    expect(new Set(pulled.map((name) => name.split('/')[0]))).toEqual(new Set([MIRROR]));
  }

  async function expectHealthyPlatform() {
    const { management } = stack.user;
    const phase = async () => (await management.get('butlerinstallation', 'butler', 'butler-system')).status;
    await eventually(async () => expect(await phase()).toMatchObject({ phase: 'Ready' }), minutes(20));
    await stack.user.healthy('butleradm doctor');
    await stack.user.healthy('butleradm upgrade verify');
  }

  it('finds all that it needs in the registry', async () => {
    const { missing, list } = await checkRegistry();
    expect(missing, `fill the registry from ${list}, as docs/guides/air-gapped.md says`).toEqual([]);
    expect(readTemplate()).toContain('infraClusterSecretRef');
  });

  it('installs a platform that becomes Ready, and passes doctor and upgrade verify', async () => {
    const { user, token } = stack;
    await foundFleet(stack);
    await stack.newManagementCluster('first');
    const keys = ['--git-token-file', user.file('token', token), '--age-key-file', ageKey()];
    await user.ok(`butleradm install --engine-manifests ${await fluxManifests()}`, ...keys);
    await expectHealthyPlatform();

    const pods = await user.management.list('pods', 'steward-system');
    const members = pods.filter(({ metadata }) => /^steward-etcd-\d$/.test(metadata.name));
    expect(new Set(members.map(({ spec }) => spec.nodeName)).size).toBe(3);
  });

  it("runs the README's first cluster, whose pods reach each other by name", async () => {
    const { user } = stack;
    const { progress } = await expectAsPlanned(
      'shop',
      { added: 3 },
      `${README_CREATE} -f`,
      user.file('shop.yaml', SHOP),
    );
    expect(progress.trim().split('\n').at(-1)).toMatch(/running/i);
    expect(await user.json('butlerctl cluster get shop')).toMatchObject({ live: { phase: 'Running' } });

    const shop = await user.tenant('shop');
    const artifacts = await listArtifacts(stack);
    await shop.apply(server(artifacts));
    await expectSettled(shop, [NEWEST, NEWEST, NEWEST]);
    await expectPodsToTalk(shop, artifacts);
    // Traefik has no route yet, and says so at the address that the tenant's MetalLB announces.
    expect(await (await fetch('http://192.0.2.16')).text()).toContain('404 page not found');
  });

  it('installs an addon', async () => {
    await expectAsPlanned('shop', { rating: 'safe' }, 'butlerctl addon enable shop metrics-server');
    const top = () => tenant('shop').kubectlOrThrow(['top', 'nodes', '--no-headers']);
    await eventually(async () => expect((await top()).match(/ \d+m /g)).toHaveLength(3), minutes(3));
  });

  it('makes and deletes exactly the machines that its plans count', async () => {
    await expectAsPlanned('shop', { added: 1, rating: 'safe' }, 'butlerctl cluster scale shop --workers 4');
    await expectAsPlanned('shop', { removed: 2 }, 'butlerctl cluster scale shop --workers 2');
    await expectSettled(tenant('shop'), [NEWEST, NEWEST]);
    await expectAsPlanned('shop', { added: 1, rating: 'safe' }, 'butlerctl cluster pool add shop batch --workers 1');
    await expectAsPlanned('shop', { replaced: 2 }, 'butlerctl cluster scale shop --pool default --memory 16Gi');
    // A Machine is gone before the hypervisor has removed its virtual machine.
    const sizes = () => stack.harvester.guests().map(({ vm }) => vm.spec.template.spec.domain.memory.guest);
    await eventually(async () => expect(sizes().sort()).toEqual(['16Gi', '16Gi', '8Gi']), minutes(1));
    await expectAsPlanned('shop', { removed: 1 }, 'butlerctl cluster pool remove shop batch');
    await expectSettled(tenant('shop'), [NEWEST, NEWEST]);
  });

  it('replaces a worker that was killed, and no other', async () => {
    const [killed] = await machinesOf(stack.user, 'shop');
    const counts = await countMachines(stack.user, 'shop', async () => {
      await hostOf(killed.metadata.name).kill();
      const machines = async () => uidsOf(await machinesOf(stack.user, 'shop'));
      await eventually(async () => expect(await machines()).not.toContain(killed.metadata.uid), {
        ...minutes(15),
        interval: 10_000,
      });
      await expectSettled(tenant('shop'), [NEWEST, NEWEST]);
    });
    expect(counts).toMatchObject({ made: 1, deleted: 1 });
  });

  it('restores to a new management cluster, with the same worker and the same objects', async () => {
    const { user, harvester } = stack;
    const shop = tenant('shop');
    const machines = () => uidsOf(harvester.guests().map(({ vm }) => vm));
    const objects = async () =>
      (await shop.list('nodes,namespaces,deployments,services,configmaps,secrets,customresourcedefinitions'))
        // These expire by themselves.
        .filter(({ type }) => type !== 'bootstrap.kubernetes.io/token')
        .map(
          ({ kind, metadata, data }) =>
            `${kind} ${metadata.name} ${metadata.uid} ${metadata.name === 'web' ? JSON.stringify(data) : ''}`,
        );
    const before = { machines: machines(), objects: await objects() };
    const archive = join(user.folder, 'backup.tar.gz.age');
    await user.ok(`butleradm backup --to ${archive} --management-snapshot`, await user.management.snapshot());
    await user.management.kill();

    await stack.newManagementCluster('second');
    await user.ok(`butleradm restore ${archive} --engine-manifests ${await fluxManifests()} --age-key-file`, ageKey());
    await expectHealthyPlatform();
    const now = await objects();
    expect(before.objects.filter((object) => !now.includes(object))).toEqual([]);
    // As docs/guides/recovery.md says, since their watches are at the old datastore's revisions.
    for (const { host } of harvester.guests()) await host.shell('systemctl restart kubelet');
    await shop.kubectlOrThrow(['delete', 'pods', '--all', '--all-namespaces']);
    await expectSettled(shop, [NEWEST, NEWEST]);
    await expectPodsToTalk(shop, await listArtifacts(stack));
    expect(machines()).toEqual(before.machines);
  });

  it('deletes nothing when a folder is lost', async () => {
    const { user } = stack;
    const unit = async () =>
      (await user.management.list('kustomizations')).filter(({ spec }) => spec.path.endsWith(`${NAMESPACE}/shop`));
    const { made, deleted } = await countMachines(user, 'shop', async () => {
      user.git('pull', '--quiet', '--ff-only');
      user.git('rm', '-r', '--quiet', 'fleet/clusters');
      await user.push();
      await user.sync();
      await eventually(async () => expect(await unit()).toEqual([]), minutes(5));
      await expectPodsToTalk(tenant('shop'), await listArtifacts(stack));
      user.git('revert', '--no-edit', 'HEAD');
      await user.push();
      await user.sync();
      await eventually(
        async () => expect(await unit()).toMatchObject([{ status: { lastAppliedRevision: expect.any(String) } }]),
        minutes(5),
      );
    });
    expect({ made, deleted }).toEqual({ made: 0, deleted: 0 });
    await expectSettled(tenant('shop'), [NEWEST, NEWEST]);
  });

  it('leaves no machine, Secret or address after delete and sweep', async () => {
    const { user, harvester } = stack;
    await expectAsPlanned('shop', { removed: 2 }, 'butlerctl cluster delete shop --yes');
    user.clusters.delete('shop');
    await user.ok('butleradm sweep');
    await user.ok('butlerctl pr merge');
    await user.sync();
    const namesIn = async ({ list }: any, kinds: string, namespace: string) =>
      (await list(kinds, namespace)).map(({ kind, metadata }: any) => `${kind}/${metadata.name}`);
    await eventually(async () => {
      const kinds = 'cluster-api,tenantclusters,tenantcontrolplanes,helmreleases,secrets,services,pods';
      expect(await namesIn(user.management, kinds, NAMESPACE)).toEqual([]);
      expect(await namesIn(harvester.api, 'virtualmachines,secrets,services', 'default')).toEqual([
        'Service/kubernetes',
      ]);
      expect(harvester.guests()).toEqual([]);
    }, minutes(5));
    // The addresses are free for another cluster.
    expect(await user.json(`${README_CREATE.replace('shop', 'next')} --dry-run`)).toMatchObject({ status: 'planned' });
  });

  // With a tenant running, all that restarts at once is too much for two cores.
  it('moves the platform to a mirror', async () => {
    const { user } = stack;
    // Their StorageClasses are left for Butler to look up.
    const images = PREPARED_IMAGES.map(({ name, kubernetesVersion }) => ({ name, kubernetesVersion }));
    const provider = { ...README_PROVIDER, spec: { ...README_PROVIDER.spec, images } };
    await user.change('butlerctl apply -f', user.file('mirror.yaml', [provider, platform({ imageMirror: MIRROR })]));
    await user.ok(`butleradm install --engine-manifests ${await fluxManifests()}`);
    await expectRolledOutFrom(user.management, MIRROR);
    await expectHealthyPlatform();
  });

  it('runs a hosted cluster at each version, upgrading it as planned', async () => {
    const { user } = stack;
    const [oldest, ...later] = VERSIONS;
    const create = `butlerctl cluster create ladder --workers 1 --control-plane-replicas 1 --version ${oldest} -f`;
    await expectAsPlanned('ladder', { added: 1 }, create, user.file('ladder.yaml', bare('ladder')));
    const ladder = await user.tenant('ladder');
    await ladder.apply(server(await listArtifacts(stack)));
    for (const version of VERSIONS) {
      if (later.includes(version))
        await expectAsPlanned('ladder', { replaced: 1 }, `butlerctl cluster upgrade ladder --version ${version}`);
      await expectSettled(ladder, [version]);
      expect(JSON.parse(await ladder.kubectlOrThrow(['get', '--raw=/version'])).gitVersion).toBe(version);
      await expectPodsToTalk(ladder, await listArtifacts(stack));
    }
    expectOnlyTheMirror();
  });

  it('takes up an identity provider without replacing a machine or restarting a control plane', async () => {
    const plan = await expectAsPlanned('ladder', {}, 'butlerctl apply -f', await people.intent());
    expect(plan.changes.flatMap(({ controlPlaneRestartedBy = [] }: any) => controlPlaneRestartedBy)).toEqual([]);
    await people.signInAdmin();
  });

  it('lets people into a hosted cluster with credentials that are worthless elsewhere', async () => {
    await expectConfinedTo('ladder');
  });

  it("has the signer give a hosted cluster's admin a certificate in their name, for an hour", async () => {
    adminOfLadder = await people.expectAdminCertificate('ladder');
    expect(await statusAt(serverIn(join(stack.user.folder, 'ladder.kubeconfig')), adminOfLadder)).toBe(200);
  });

  it("has Steward renew a hosted cluster's certificates, with the same CA and the same machine", async () => {
    const { user } = stack;
    const look = async () => ({
      servedUntil: Date.parse(
        (await user.json('butlerctl cluster certs ladder')).find(({ source }: any) => /^https:/.test(source)).expiresAt,
      ),
      secrets: await user.management.list('secrets', NAMESPACE),
      // An API server reloads its own certificate, but only a new pod has all the others.
      pods: (await user.management.list('pods', NAMESPACE)).flatMap(
        ({ metadata }) => metadata.labels?.['component.steward.butlerlabs.dev/api-server-certificate'] ?? [],
      ),
    });
    const before = await eventually(look, minutes(1));
    // The new certificates would otherwise end when the old ones do.
    const inSteward = (line: string) =>
      user.management.kubectlOrThrow(['--namespace=steward-system', ...line.split(' ')]);
    await inSteward('create job restart --from=cronjob/butler-steward-restart');
    await inSteward('wait job/restart --for=condition=Complete --timeout=3m');
    await inSteward('rollout status deployment/steward --timeout=3m');
    const stewards = async () =>
      (await inSteward('get pods --selector=app.kubernetes.io/name=steward --output=name')).trim().split('\n');
    await eventually(async () => expect(await stewards()).toHaveLength(1), minutes(2));
    const counts = await countMachines(user, 'ladder', async () => {
      await expectAsPlanned('ladder', { rating: 'disruptive' }, 'butlerctl cluster certs rotate ladder');
      await eventually(async () => {
        const { servedUntil, secrets, pods } = await look();
        expect(pods.map((hash) => before.pods.includes(hash))).toEqual([false]);
        expect(servedUntil).toBeGreaterThan(before.servedUntil);
        const isNew = (part: string) =>
          new Set(
            [...before.secrets, ...secrets]
              .filter(({ metadata }) => metadata.name === `ladder-${part}`)
              .map(({ data }) => JSON.stringify(data)),
          ).size > 1;
        const renewed = ['datastore-certificate', 'konnectivity-kubeconfig', 'scheduler-kubeconfig', 'kubeconfig'];
        expect([...renewed, 'ca', 'sa-certificate'].filter(isNew)).toEqual(renewed);
      }, minutes(5));
      await expectSettled(tenant('ladder'), [NEWEST]);
    });
    expect(counts).toMatchObject({ made: 0, deleted: 0 });
  });

  const THREE = ['trial', 'staging', 'ladder'];
  const everyMachine = async () => Promise.all(THREE.map(async (name) => uidsOf(await machinesOf(stack.user, name))));
  /** Lists the first build, and withdraws the others. */
  async function publish(build: object, ...earlier: object[]) {
    const withdrawn = [...earlier, PREPARED_IMAGES.at(-1)].map((image) => ({ ...image, withdrawn: true }));
    const images = [build, ...withdrawn].map((image) => ({ ...image, storageClassName: undefined }));
    const provider = { ...README_PROVIDER, spec: { ...README_PROVIDER.spec, images } };
    return stack.user.change('butlerctl apply -f', stack.user.file('provider.yaml', provider));
  }
  const ROLLOUT = 'butleradm rollout --all --image latest --order env=trial,staging';

  it('makes two more clusters from a profile', async () => {
    const { user } = stack;
    const spec = {
      ...bare('small').spec,
      controlPlane: { replicas: 1 },
      machinePools: [{ name: 'default', replicas: 1 }],
    };
    await user.land('butlerctl profile create -f', user.file('small.yaml', resource('ClusterProfile', 'small', spec)));
    for (const name of THREE.slice(0, 2))
      await expectAsPlanned(name, { added: 1 }, `butlerctl cluster create ${name} --profile small --label env=${name}`);
  });

  it('halts the rollout of an image that never joins, at its canary', async () => {
    const { user } = stack;
    const before = await everyMachine();
    const { totals, diagnostics } = await publish(BROKEN_BUILD);
    expect([totals.machinesReplaced, JSON.stringify(diagnostics)]).toEqual([
      0,
      expect.stringContaining('is in use in 3 clusters'),
    ]);

    const { status, result, plans } = await user.drive(`${ROLLOUT} --progress-deadline 90s`);
    expect(plans).toMatchObject([{ machinesReplaced: 1 }]);
    expect({ status, ...result }).toMatchObject({
      status: 1,
      state: 'halted',
      unhealthy: [{ cluster: `${NAMESPACE}/trial` }],
    });
    const [canary, ...others] = await everyMachine();
    // The old worker goes on running beside the one that cannot join.
    expect([canary.length, canary, others]).toEqual([2, expect.arrayContaining(before[0]), before.slice(1)]);
  });

  it('rolls the mended image through all three, one after another, as planned', async () => {
    const { user, harvester } = stack;
    const before = (await everyMachine()).flat();
    await publish(MENDED_BUILD, BROKEN_BUILD);
    const { status, result, plans } = await user.drive(`${ROLLOUT} --progress-deadline 15m`, async () => {
      // Whenever a wave is proposed, those before it have ended.
      const machines = (await Promise.all(THREE.map((name) => machinesOf(user, name)))).flat();
      return machines.filter(({ metadata, status }) => !before.includes(metadata.uid) && status.nodeRef).length;
    });
    expect({ status, ...result }).toMatchObject({ status: 0, state: 'complete' });
    expect(plans.map(({ machinesReplaced, seen }) => [machinesReplaced, seen])).toEqual([
      [1, 0],
      [1, 1],
      [1, 2],
      [0, 3],
    ]);
    expect((await everyMachine()).flat().filter((uid) => before.includes(uid))).toEqual([]);
    const disks = harvester.guests().map(({ vm }) => vm.spec.dataVolumeTemplates[0].spec.pvc.storageClassName);
    expect(disks).toEqual(Array(3).fill(MENDED_BUILD.storageClassName));
    await expectSettled(tenant('ladder'), [NEWEST]);
  });

  it('deletes the hosted clusters', async () => {
    const { user } = stack;
    for (const name of THREE) await expectAsPlanned(name, { removed: 1 }, `butlerctl cluster delete ${name} --yes`);
    user.clusters.delete('ladder');
  });

  it('runs a standalone kubeadm cluster behind its virtual IP', async () => {
    const { user } = stack;
    // Three control-plane machines are too much for two cores.
    const create = `butlerctl cluster create edge --workers 1 --control-plane standalone --control-plane-replicas 1 --control-plane-address ${VIRTUAL_IP} -f`;
    await expectAsPlanned('edge', { added: 2 }, create, user.file('edge.yaml', bare('edge')));
    const edge = await user.tenant('edge');
    expect(await edge.kubectlOrThrow(['cluster-info'])).toContain(`https://${VIRTUAL_IP}:6443`);
    const artifacts = await listArtifacts(stack);
    await edge.apply(server(artifacts));
    await expectSettled(edge, [NEWEST, NEWEST]);
    await expectPodsToTalk(edge, artifacts);
    expectOnlyTheMirror();
  });

  it('lets people into a kubeadm cluster with credentials that are worthless elsewhere', async () => {
    await expectConfinedTo('edge');
  });

  it("has the signer give a kubeadm cluster's admin a certificate, and the cluster refuses another's", async () => {
    const edge = serverIn(join(stack.user.folder, 'edge.kubeconfig'));
    expect(await statusAt(edge, await people.expectAdminCertificate('edge'))).toBe(200);
    expect(endOf(adminOfLadder)).toBeGreaterThan(Date.now());
    expect(await statusAt(edge, adminOfLadder)).toBe(401);
  });

  /** A fleet with no cluster lists none of the images that the test's own pods are made of. */
  let ofLastCluster: Artifact[];

  it('deletes the standalone cluster', async () => {
    const { user } = stack;
    ofLastCluster = await listArtifacts(stack);
    await expectAsPlanned('edge', { removed: 2 }, 'butlerctl cluster delete edge --yes');
    user.clusters.delete('edge');
  });

  it('pulled nothing that butleradm images did not list', () => {
    const { pulledBy, listed } = stack.internet;
    expect(pulledBy().length).toBeGreaterThan(50);
    expect(pulledBy().filter((name) => !listed.has(name))).toEqual([]);
  });

  const OLDER = VERSIONS.at(-2)!;
  const expectLegacyToWork = async () => expectPodsToTalk(tenant('legacy'), ofLastCluster);

  it("runs a cluster from upstream's template, with no Butler", async () => {
    const legacy = await makeUpstreamCluster(stack, 'legacy', 'capi', OLDER);
    await legacy.apply(server(ofLastCluster));
    await expectSettled(legacy, [OLDER, OLDER]);
    await expectLegacyToWork();
  });

  it('imports it, with the same Machines and no pod restarted', async () => {
    const { user } = stack;
    await user.land('butlerctl apply -f', user.file('team.yaml', resource('Team', 'heirs', {})));
    const before = uidsOf(await machinesOf(user, 'legacy'));
    await expectAsPlanned('legacy', { rating: 'safe' }, 'butlerctl cluster import legacy --team heirs');
    expect(uidsOf(await machinesOf(user, 'legacy'))).toEqual(before);
    expect(await user.json('butlerctl cluster get legacy')).toMatchObject({ live: { phase: 'Running' } });
    await expectSettled(await user.tenant('legacy'), [OLDER, OLDER]);
  });

  it('scales the imported cluster', async () => {
    await expectAsPlanned('legacy', { added: 1, rating: 'safe' }, 'butlerctl cluster scale legacy --workers 2');
    await expectSettled(tenant('legacy'), [OLDER, OLDER, OLDER]);
    await expectAsPlanned('legacy', { removed: 1 }, 'butlerctl cluster scale legacy --workers 1');
  });

  it('upgrades the imported cluster, with a patch for its image', async () => {
    const { user } = stack;
    const { stderr } = await user.attempt(`butlerctl cluster upgrade legacy --version ${NEWEST}`);
    const [, path] = /path: (\S+), value: NEW/.exec(stderr)!;
    user.git('pull', '--quiet', '--ff-only');
    const intent = parse(user.read('fleet/teams/heirs/capi_legacy.yaml'));
    intent.spec.controlPlane.version = NEWEST;
    const operations = [{ op: 'replace', path, value: nodeImage(NEWEST) }];
    intent.spec.patches = [{ target: { kind: 'KubevirtMachineTemplate' }, operations }];
    await expectAsPlanned('legacy', { replaced: 2 }, 'butlerctl apply -f', user.file('upgraded.yaml', intent));
    await expectSettled(tenant('legacy'), [NEWEST, NEWEST]);
    await expectLegacyToWork();
  });

  it('releases it, and it runs on with no mark of Butler', async () => {
    const { user } = stack;
    await expectAsPlanned('legacy', {}, 'butlerctl cluster release legacy');
    await eventually(async () => {
      const left = await user.management.list(
        'cluster-api,kubevirtclusters,butler,fluxcd,secrets,rolebindings',
        'capi',
      );
      const marked = left.filter(
        ({ apiVersion, metadata }) =>
          metadata.namespace && /butlerlabs|fluxcd/.test(JSON.stringify([apiVersion, metadata])),
      );
      expect(marked.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([]);
    }, minutes(2));
    await expectSettled(tenant('legacy'), [NEWEST, NEWEST]);
    await expectLegacyToWork();
  });

  incidentSteps(stack, expectAsPlanned);
});
