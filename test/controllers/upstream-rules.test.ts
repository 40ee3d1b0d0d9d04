import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { chartNameProblems, repositoryProblems } from '../../apps/addons/chart-references.js';
import { chartSource } from '../../constructs/addons/chart-source.js';
import { userDataBytes } from '../../constructs/cluster/boot-limits.js';
import { isError } from '../../lib/problem.js';
import { toYaml } from '../../lib/yaml.js';
import { serveCharts } from '../support/charts.js';
import { synth } from '../support/fleet.js';
import { describeControllers, eventually, fluxBinaries } from '../support/lab/index.js';
import { startApiServer, startFlux, type ApiServer } from '../support/lab/index.js';
import { closeAllSandboxes, Sandbox } from '../support/lab/sandbox.js';
import { fleetOn } from '../support/providers/index.js';
import { addingFiles, noise } from '../support/upstream-inputs.js';
import { BOOTSTRAP_PROVIDER, firstUserData, startBootstrapProvider } from '../support/user-data.js';

describeControllers("Flux's source controller", fluxBinaries, () => {
  let api: ApiServer;
  let charts: Awaited<ReturnType<typeof serveCharts>>;
  let serial = 0;

  beforeAll(async () => {
    api = await startApiServer();
    const files = ['app', 'my.app-2', 'My_App'].map((name) => ({
      'Chart.yaml': toYaml({ apiVersion: 'v2', name, version: '1.0.0' }),
    }));
    [charts] = await Promise.all([serveCharts(new Sandbox('charts'), files), startFlux(api)]);
  });
  afterAll(async () => {
    charts?.close();
    await closeAllSandboxes();
  });

  /** What Flux has to say, once it has tried. */
  async function fetched(url: string, chart: string) {
    const metadata = { name: `chart-${serial++}`, namespace: 'default' };
    const source = chartSource(url, undefined, metadata);
    const sourceRef = { kind: source.kind, name: metadata.name };
    const spec = { chart, version: '1.0.0', interval: '1h', sourceRef };
    await api.apply([source, { apiVersion: source.apiVersion, kind: 'HelmChart', metadata, spec }]);
    return eventually(async () => {
      const objects = await Promise.all(['helmrepository', 'helmchart'].map((kind) => api.get(kind, metadata.name)));
      const [ofSource, ofChart] = objects.map(({ status }) => status?.conditions?.find(({ type }) => type === 'Ready'));
      if (ofSource?.status === 'False') return ofSource.message;
      expect(ofChart.status).not.toBe('Unknown');
      expect(ofChart.message).not.toContain('no artifact available');
      return ofChart.message;
    });
  }

  // The server is no registry, so a sound OCI reference gets as far as its first request.
  const SOUND = /pulled '|HTTP response to HTTPS client/;
  it.each([
    ['http://HOST', 'app', SOUND],
    ['http://HOST/', 'my.app-2', SOUND],
    ['http://HOST', 'My_App', /invalid chart name/],
    ['http://HOST', 'app:1.0.0', /invalid chart name/],
    ['http://HOST', './app', /invalid chart name/],
    ['http://HOST/%zz', 'app', /invalid URL escape/],
    ['http://127.0.0.1:charts', 'app', /invalid port/],
    ['oci://HOST/web_team/', 'shop/app', SOUND],
    ['oci://HOST', 'oci://registry.example.com/web/storefront', /invalid chart name/],
    ['oci://HOST', 'app-', /invalid repository/],
    ['oci://HOST/Web', 'app', /invalid repository/],
    ['oci://HOST/web/app:1.0.0', 'app', /invalid (tag|reference)/],
  ])('agrees with Butler on %s with the chart %s', async (pattern, chart, words) => {
    const url = pattern.replace('HOST', new URL(charts.url).host);
    expect(await fetched(url, chart)).toMatch(words);
    const problems = [...repositoryProblems(url, []), ...chartNameProblems(chart, url, [])];
    expect(problems.filter(isError)).toHaveLength(words === SOUND ? 0 : 1);
  });
});

describeControllers("Cluster API's bootstrap provider", [BOOTSTRAP_PROVIDER], () => {
  let api: ApiServer;
  beforeAll(async () => {
    api = await startApiServer({ crds: ['cluster-api'] });
    await startBootstrapProvider(api);
  });
  afterAll(closeAllSandboxes);

  it.each([
    ['plain', {}],
    ['patched', { patches: [addingFiles(noise(4000), 'a line\n'.repeat(1000))] }],
  ])("writes a little less user data than Butler's estimate: %s", async (name, spec) => {
    const controlPlane = synth(fleetOn('aws', 'kubeadm', spec)).get('KubeadmControlPlane').spec;
    const real = await firstUserData(api, name, controlPlane);
    const text = toYaml(controlPlane.kubeadmConfigSpec);
    const estimate = (isCompressed) => userDataBytes(text, 'kubeadm', 'control-plane', { isCompressed });
    const excess = [estimate(false) - real.length, estimate(true) - gzipSync(real).length];
    expect(excess).toSatisfy((both: number[]) => both.every((bytes) => bytes >= 0 && bytes < 600));
  });
});
