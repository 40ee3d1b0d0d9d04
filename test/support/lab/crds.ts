import { dump, load } from 'js-yaml';
import { eventually } from './eventually.js';
import { labProgram } from './install.js';
import type { Kubectl } from './kubectl.js';
import { output } from './processes.js';

/** Installs the CRDs in these files or folders, and waits until they can be used. */
export async function installCrds(cluster: Kubectl, paths: string[]) {
  const files = paths.map((path) => `--filename=${path}`);
  await cluster.kubectlOrThrow(['apply', '--server-side', '--force-conflicts', '--validate=false', ...files]);
  await crdsEstablished(cluster);
}

/** What `flux install --export` prints, with the path pattern that a generator has from Flux 2.9 on. */
export async function exportedFlux() {
  const text = await output(labProgram('flux'), ['install', '--export', '--components-extra=source-watcher']);
  const documents = text.split(/^---\n/m).map((document) => {
    if (!/^ {2}name: artifactgenerators\./m.test(document)) return document;
    const crd = load(document) as any;
    const fields = crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties;
    fields.pathPattern = { type: 'string' };
    delete fields.artifacts.items.properties.name.pattern;
    return dump(crd);
  });
  return documents.join('---\n');
}

/** Installs what `flux install` does. No pod runs, so its Deployments stay idle. */
export async function installFluxManifests(cluster: Kubectl) {
  await cluster.apply(await exportedFlux());
  // The packaged flux command is older than the Flux 2.9 that Butler needs, and lacks this one field.
  const path = '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/valuesFrom/items/properties/literal';
  const patch = JSON.stringify([{ op: 'add', path, value: { type: 'boolean' } }]);
  await cluster.kubectlOrThrow(['patch', 'crd', 'helmreleases.helm.toolkit.fluxcd.io', '--type=json', '-p', patch]);
  await crdsEstablished(cluster);
}

/** Waits until discovery lists every CRD. That follows Established, and is what clients look kinds up in. */
export async function crdsEstablished({ kubectlOrThrow }: Kubectl) {
  const lines = async (args: string[]) => (await kubectlOrThrow(args)).split('\n').filter(Boolean);
  // The table form spares the server from sending megabytes of schemas.
  const names = (await lines(['get', 'crds', '--no-headers'])).map((row) => row.split(' ')[0]);
  await eventually(
    async () => {
      const served = await lines(['api-resources', '--output=name']);
      const waiting = names.filter((name) => !served.includes(name));
      if (waiting.length > 0) throw new Error(`not served: ${waiting.join(', ')}`);
    },
    { timeout: 180_000 },
  );
}

/** For a kind whose real CRD is not at hand. */
export function schemalessCrd(apiVersion: string, kind: string, plural = `${kind.toLowerCase()}s`) {
  const [group, name] = apiVersion.split('/');
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name, served: true, storage: true, schema, subresources: { status: {} } }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, labels: { 'cluster.x-k8s.io/v1beta2': name } },
    spec: { group, names: { kind, plural }, scope: 'Namespaced', versions },
  };
}
