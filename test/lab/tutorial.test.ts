// Runs the tutorial's commands as they are written, but for npm's and Docker's. The management cluster is a real API
// server with no pods, so the test does the work of Flux and the controllers. The stack tier has the real ones.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { butlerType, KubeClient, SECRET } from '../../kube/index.js';
import { scratch } from '../support/cli.js';
import { writeFluxManifests } from '../support/engine-manifests.js';
import { filesIn, objectsIn } from '../support/fleet.js';
import { crdsEstablished, describeLab, eventually, labEnv, startApiServer } from '../support/lab/index.js';
import { blocksOf } from '../support/manual.js';
import { start } from '../support/running-command.js';
import { runScript } from '../support/shell.js';

const PAGE = 'docs/tutorial.md';
const SHOP = { name: 'shop', namespace: 'payments' };
const SOURCE = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository' };
const ROOT = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization' };

/** Sets a status that has this condition, for the object as it is now. */
async function report(client: KubeClient, type, place, condition: string, status: object) {
  const { generation: observedGeneration, annotations } = (await client.get(type, place))!.metadata;
  const lastTransitionTime = new Date().toISOString();
  await client.patchStatus(type, place, {
    ...status,
    observedGeneration,
    lastHandledReconcileAt: annotations?.['reconcile.fluxcd.io/requestedAt'],
    conditions: [
      { type: condition, status: 'True', reason: 'Done', message: '', lastTransitionTime, observedGeneration },
    ],
  });
}

async function reportFirstSync(client: KubeClient) {
  const [namespace, revision] = ['flux-system', 'main@sha1:0123abc'];
  const root = { name: 'butler', namespace };
  await eventually(() => report(client, ROOT, root, 'Ready', { lastAppliedRevision: revision }), { timeout: 300_000 });
  const stored = { digest: 'sha256:00', lastUpdateTime: new Date().toISOString(), path: 'fleet', url: 'fleet' };
  await report(client, SOURCE, { name: namespace, namespace }, 'Ready', { artifact: { ...stored, revision } });
}

function suite() {
  it('goes from an empty repository to a swept cluster, and prints the plans that it shows', async () => {
    const user = scratch();
    user.git('init', '--quiet', '--bare', '--initial-branch=main', join(user.folder, 'acme/fleet.git'));
    user.git('config', '--global', `url.${user.folder}/.insteadOf`, 'https://git.example.com/');
    user.write({ 'harvester.yaml': 'apiVersion: v1\nkind: Config\n', 'git-token': 'token' });

    const blocks = blocksOf(PAGE, 'sh').filter((block) => !/^(npm|docker) /.test(block));
    const lines = blocks.join('\n').split('\n');
    const upTo = (command: string) => {
      const end = lines.findIndex((line) => line.startsWith(command));
      expect(end).toBeGreaterThan(0);
      return lines.splice(0, end);
    };
    async function run(script: string[], status = 0) {
      const result = await runScript(user, [`cd '${user.cwd}'`, ...script].join('\n'), { PATH: labEnv.PATH });
      expect(result, result.stderr).toMatchObject({ status });
      return result.stdout;
    }
    const [creation, resize, ...others] = blocksOf(PAGE, 'text');
    expect(others).toEqual([]);

    expect(await run(upTo('butleradm install'))).toContain(creation);

    // It has Flux already, so `install` downloads nothing.
    const server = await startApiServer();
    const flux = await writeFluxManifests(user.folder, 9, { whole: false });
    await server.kubectlOrThrow(['apply', '--server-side', `--filename=${flux}`]);
    await crdsEstablished(server);
    const client = await KubeClient.load({ path: server.kubeconfig });
    user.cwd = join(user.folder, 'fleet');
    user.env.KUBECONFIG = server.kubeconfig;
    async function sync(...kinds: string[]) {
      user.git('pull', '--quiet', '--ff-only');
      await server.apply(objectsIn(filesIn(user.cwd)).filter(({ kind }) => kinds.includes(kind)));
    }

    await Promise.all([run(upTo('butleradm status')), reportFirstSync(client)]);
    const keys = await client.get<any>(SECRET, { name: 'sops-age', namespace: 'flux-system' });
    expect(Object.keys(keys.data)).toEqual([expect.stringMatching(/^age1.*\.agekey$/)]);

    await sync('CustomResourceDefinition', 'Namespace');
    await crdsEstablished(server);
    await sync('TenantCluster');
    expect(await run(upTo('butlerctl cluster watch'), 1)).toMatch(/^components +failed/m);

    await report(client, butlerType('TenantCluster'), SHOP, 'Ready', { phase: 'Running' });
    await start(user, lines.shift()!.replace('butlerctl ', '')).says(/Running/);

    // The same API server stands for the tenant's.
    const metadata = { ...SHOP, name: 'shop-kubeconfig' };
    const authority = (file: string) => readFileSync(join(dirname(server.kubeconfig), file), 'utf8');
    const stringData = { 'tls.crt': authority('ca.crt'), 'tls.key': authority('ca.key') };
    await server.kubectlOrThrow([
      'create',
      'clusterrolebinding',
      'admins',
      '--clusterrole=cluster-admin',
      '--group=butler:admin',
    ]);
    await server.apply([
      { ...SECRET, metadata: { ...SHOP, name: 'shop-ca' }, stringData },
      { ...SECRET, metadata, stringData: { value: server.kubeconfigText } },
      { apiVersion: 'v1', kind: 'Node', metadata: { name: 'shop-default-1' } },
    ]);
    const used = await run(upTo('butleradm sweep'));
    expect(used).toContain('shop-default-1');
    expect(used).toContain(resize);

    await sync('TenantCluster');
    await report(client, butlerType('TenantCluster'), SHOP, 'Deleted', { phase: 'Deleting' });
    await run(lines);
    expect(user.git('ls-tree', '-r', '--name-only', 'origin/main')).not.toContain('shop');
    expect(await user.json('butlerctl pr list')).toEqual([]);
  }, 900_000);
}

describeLab('the tutorial', suite, { needsUpstreamCrds: false });
