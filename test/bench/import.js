// Times `cluster import --all` to a pushed proposal, against the lab's real API server.
import { mkdtempSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createJiti } from 'jiti';
import { KubeClient } from '../../dist/kube/index.js';
import { installLab, whyNoPrograms } from '../support/lab/install.js';
import { clonedFleet } from './clone.js';
import { BUTLERCTL, judge, measure } from './measure.js';

const COUNT = 100;

const jiti = createJiti(import.meta.url);
const support = (name) => jiti.import(`../support/${name}.ts`);
const { startApiServer } = await support('lab/api-server');
const { filesIn } = await support('fleet');
const { makeManagementCluster } = await support('importing');
const { all, kubeadmCluster } = await support('running-clusters');

async function benchmark(server, folder) {
  const client = await KubeClient.load({ path: server.kubeconfig });
  await client.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'capi' } });
  for (let index = 0; index < COUNT; index++)
    await Promise.all(all(kubeadmCluster(`old${index}`)).map((each) => client.create(each)));
  client.close();

  const { clone } = clonedFleet(folder, 10);
  await makeManagementCluster(server, filesIn(clone));
  const output = join(folder, 'result.json');
  const args = ['cluster', 'import', '--all', '--repo', clone, '--kubeconfig', server.kubeconfig, '-o', 'json'];
  const { seconds } = measure(process.execPath, [BUTLERCTL, ...args], output);
  const { imports, pullRequest } = JSON.parse(readFileSync(output, 'utf8'));
  if (!pullRequest || imports.filter(({ status }) => status === 'imported').length !== COUNT)
    throw new Error('not every cluster came in');
  console.log(`cluster import of ${COUNT} running clusters, each with a dry run of its 7 objects`);
  judge('to a pushed proposal', seconds, 60, 's');
}

await installLab();
if (whyNoPrograms()) throw new Error(`the import benchmark needs the lab: ${whyNoPrograms()}`);
const server = await startApiServer({ crds: ['cluster-api', 'capi-kubevirt'] });
const folder = mkdtempSync(join(tmpdir(), 'butler-bench-'));
await benchmark(server, folder).finally(() => Promise.all([server.stop(), rm(folder, { recursive: true })]));
