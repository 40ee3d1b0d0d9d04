// Flux's HelmReleases that install into a cluster, as TenantAddons that Helm takes for the same release.
import { inSpec } from '../../constructs/imported/bindings.js';
import type { LooseManifest } from '../../constructs/manifest.js';
import { kubeconfigSecretName } from '../../constructs/model/names.js';
import { API_VERSION } from '../../crds/kind.js';
import type { Resource } from '../../crds/kinds.js';
import { getAt, jsonCopy, unlessEmpty, type Mapping } from '../../lib/data.js';
import { ButlerError } from '../../lib/errors.js';
import { secretsIn } from '../../apps/addons/plain-secrets.js';
import { formatPath } from '../../lib/problem.js';
import { textAt, titleOf } from './gather.js';
import type { ObjectSource } from './source.js';

type Place = { readonly name: string; readonly namespace: string };

export async function releasesInto(source: ObjectSource, metadata: Place): Promise<LooseManifest[]> {
  return (await source.list('helm.toolkit.fluxcd.io', 'HelmRelease')).filter(
    (each) =>
      each.metadata.namespace === metadata.namespace &&
      textAt(each, inSpec('kubeConfig.secretRef.name')) === kubeconfigSecretName({ metadata }),
  );
}

export async function addonFrom(
  release: LooseManifest,
  source: ObjectSource,
  cluster: Place,
): Promise<Resource<'TenantAddon'>> {
  const at = (dotted: string): string | undefined => textAt(release, inSpec(dotted));
  const refuse = (what: string, help: string): ButlerError =>
    new ButlerError(`${titleOf(release)} ${what}`, `${help}; or leave out --helm-release`);
  const namespace = at('chart.spec.sourceRef.namespace') ?? cluster.namespace;
  const repository = (await source.list('source.toolkit.fluxcd.io', 'HelmRepository')).find(
    ({ kind, metadata }) =>
      kind === at('chart.spec.sourceRef.kind') &&
      metadata.name === at('chart.spec.sourceRef.name') &&
      metadata.namespace === namespace,
  );
  if (!repository) throw refuse(`takes its chart from no HelmRepository ${source.where}`, 'give it one first');
  const login = textAt(repository, inSpec('secretRef.name'));
  if (login && namespace !== cluster.namespace)
    throw refuse(
      `signs in to its repository with a Secret in ${namespace}`,
      'give it a HelmRepository in its own namespace first',
    );
  if (getAt(release, inSpec('postRenderers.0')) ?? getAt(release, inSpec('chart.spec.valuesFiles.0')))
    throw refuse('has postRenderers or valuesFiles, which a TenantAddon cannot say', 'move them into its values first');
  const sources = (getAt(release, inSpec('valuesFrom')) ?? []) as Mapping[];
  const values = unlessEmpty(getAt(release, inSpec('values')) as Mapping | undefined);
  if (sources.some(({ kind }) => kind !== 'Secret'))
    throw refuse('takes values from a ConfigMap', 'move them into spec.values first');
  const [secret] = secretsIn(values, []);
  if (secret)
    throw refuse(`holds a credential in values.${formatPath(secret)}`, 'move it to a Secret in valuesFrom first');

  // Helm knows a release by these three, which Flux defaults in its own way.
  const installed = (key: string): string | undefined => textAt(release, ['status', 'history', 0, key]);
  const target = at('targetNamespace');
  const releaseName =
    at('releaseName') ?? installed('name') ?? [target, release.metadata.name].filter(Boolean).join('-');
  const [targetNamespace, storageNamespace] = [
    target ?? cluster.namespace,
    at('storageNamespace') ?? cluster.namespace,
  ];
  return jsonCopy({
    apiVersion: API_VERSION,
    kind: 'TenantAddon',
    metadata: { name: `${cluster.name}-${releaseName}`, namespace: cluster.namespace },
    spec: {
      clusterRef: { name: cluster.name },
      helm: {
        repository: textAt(repository, inSpec('url')) ?? '',
        chart: at('chart.spec.chart') ?? '',
        releaseName,
        namespace: targetNamespace,
        storageNamespace: storageNamespace === targetNamespace ? undefined : storageNamespace,
        secretRef: login ? { name: login } : undefined,
      },
      version: installed('chartVersion') ?? at('chart.spec.version'),
      values,
      valuesFrom: unlessEmpty(sources.map(({ name, valuesKey, targetPath }) => ({ name, valuesKey, targetPath }))),
    },
  }) as Resource<'TenantAddon'>;
}

/** Flux uninstalls what a HelmRelease installed when that is deleted, unless it is suspended. */
export const takeOverNote = ({ metadata: { name, namespace } }: LooseManifest): string =>
  `Before you merge, run \`flux suspend helmrelease ${name} -n ${namespace}\`, and then delete that HelmRelease, in its own source if it has one. Its chart stays installed, and Butler's release upgrades it in place.`;
