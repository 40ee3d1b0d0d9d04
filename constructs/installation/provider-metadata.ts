import { CONFINED, CONFINED_POD } from '../confined.js';
import { contentHash } from '../hash.js';
import { allowAccounts } from '../rights/rbac.js';
import { toYaml } from '../../lib/yaml.js';
import { withoutV } from '../../lib/units.js';
import type { Container, Job, PodSpec, RbacRole, RoleBinding, ServiceAccount } from '../upstream/kubernetes.js';

export interface ProviderMetadataProps {
  /** Its name in a release, such as `control-plane-steward`. */
  readonly component: string;
  readonly namespace: string;
  readonly version: string;
  /** The version of Cluster API's contract that it keeps. */
  readonly contract: string;
  /** One whose entry point is kubectl. */
  readonly image: string;
}

/**
 * A Job that corrects the metadata.yaml of a provider's release. The operator keeps its download in a ConfigMap, and
 * reads that at each try. Git cannot hold the correction: the operator does not fill a ConfigMap that exists.
 */
export function providerMetadata(props: ProviderMetadataProps): (ServiceAccount | RbacRole | RoleBinding | Job)[] {
  const { component, namespace, version, contract, image } = props;
  const download = `${component}-${version}`;
  const [major, minor] = withoutV(version).split('.').map(Number);
  const releaseSeries = [{ major, minor, contract }];
  const text = toYaml({ apiVersion: 'clusterctl.cluster.x-k8s.io/v1alpha3', kind: 'Metadata', releaseSeries });
  const kubectl = (name: string, ...flags: string[]): Container => ({
    name,
    image,
    args: [name, `configmap/${download}`, `--namespace=${namespace}`, ...flags],
    ...CONFINED,
  });
  const name = 'butler-provider-metadata';
  const metadata = { name, namespace };
  const pod: PodSpec = {
    restartPolicy: 'OnFailure',
    serviceAccountName: name,
    securityContext: CONFINED_POD,
    initContainers: [kubectl('wait', '--for=create', '--timeout=24h')],
    containers: [kubectl('patch', '--type=merge', `--patch=${JSON.stringify({ data: { metadata: text } })}`)],
  };
  const spec = { backoffLimit: 1000, template: { spec: pod } };
  const verbs = ['get', 'list', 'watch', 'patch'];
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    ...allowAccounts(
      metadata,
      [{ apiGroups: [''], resources: ['configmaps'], resourceNames: [download], verbs }],
      metadata,
    ),
    // A Job's pod cannot change.
    { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: `${name}-${contentHash(spec)}`, namespace }, spec },
  ];
}
