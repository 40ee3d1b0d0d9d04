import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { unitsOf } from '../../apps/units/index.js';
import { installChart } from '../../management/bootstrap/cni.js';
import { cniOf, plannedFleet } from '../../management/bootstrap/planned.js';
import { KubeClient } from '../../kube/index.js';
import { newFleet } from '../../gitops/bootstrap/fleet-site.js';
import { collect, renderedChanges } from '../../gitops/render/compare.js';
import { WorkingTree } from '../../gitops/working-tree.js';
import { configOf, resource, RESOURCES } from '../support/bootstrap/configs.js';
import { startDepot } from '../support/bootstrap/depot.js';
import { scratch } from '../support/cli.js';
import { describeControllers, fluxBinaries, labEnv, startApiServer, startFlux } from '../support/lab/index.js';

describeControllers("a bootstrap's Cilium", [...fluxBinaries, 'helm-controller'], () => {
  it("becomes the fleet's own release, even after helm was killed, with none of its objects made again", async () => {
    const [api, depot, { folder }] = [await startApiServer(), await startDepot(), scratch()];
    const installation = resource('ButlerInstallation', 'butler', { version: '0.2.0', chartMirror: depot.url });
    const config = configOf([RESOURCES.bootstrap, RESOURCES.provider, installation].join('---\n'));
    const { fleet } = plannedFleet(newFleet('hub', {}), config);
    const client = await KubeClient.load({ text: api.kubeconfigText });
    onTestFinished(() => {
      client.close();
      depot.stop();
    });
    const install = () =>
      installChart(cniOf(fleet), { client, kubeconfig: api.kubeconfig }, { env: { ...labEnv, HOME: folder }, folder });

    await install();
    const before = await api.get('configmap', 'cilium-config', 'kube-system');
    // What a helm that was killed after making the objects leaves behind.
    const record = await api.get('secret', 'sh.helm.release.v1.cilium.v1', 'kube-system');
    const release = gunzipSync(Buffer.from(atob(record.data.release), 'base64')).toString();
    const pending = gzipSync(release.replace('"status":"deployed"', '"status":"pending-install"')).toString('base64');
    await client.patch(record, record.metadata, {
      metadata: { labels: { status: 'pending-install' } },
      data: { release: btoa(pending) },
    });
    await install();

    const flux = await startFlux(api, { helm: true });
    const rendered = await collect(renderedChanges(unitsOf(fleet), new WorkingTree(folder)));
    const layer = [...rendered].filter(([path]) => path.startsWith('rendered/platform/cilium/'));
    const objects = layer.flatMap(([, text]) => parseAllDocuments(String(text)).map((document) => document.toJS()));
    await api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'butler-system' } });
    await api.apply(objects);
    const { status } = await flux.ready('helmrelease', 'cilium', 'butler-system');
    expect(status.history[0]).toMatchObject({
      name: 'cilium',
      namespace: 'kube-system',
      version: 2,
      status: 'deployed',
    });
    const after = await api.get('configmap', 'cilium-config', 'kube-system');
    expect([after.metadata.uid, after.data]).toEqual([before.metadata.uid, before.data]);
    expect(after.metadata.labels).toMatchObject({ 'helm.toolkit.fluxcd.io/name': 'cilium' });
  });
});
