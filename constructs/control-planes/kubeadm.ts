// A standalone control plane on kubeadm machines, each with a member of etcd.
import { unlessEmpty } from '../../lib/data.js';
import { kubeadmConfig, toArguments } from '../bootstrap/kubeadm.js';
import { HealthCheck } from '../machines/health-check.js';
import type { Cluster } from '../model/cluster.js';
import { metadataOf } from '../model/names.js';
import { MachineTemplate, withKeptConfig } from '../machines/templates.js';
import { defaultDrainSeconds } from '../model/volumes.js';
import { KubeObject } from '../kube-object.js';
import { annotated, NEVER_PRUNE, type WithSpec } from '../manifest.js';
import { infrastructureOf } from '../providers/index.js';
import {
  AUTHENTICATION_FLAG,
  AUTHENTICATION_FOLDER,
  AUTHENTICATION_PATH,
  patchesNeedAuthenticationFile,
  TRUSTING_NOBODY,
} from '../rights/authentication.js';
import { CLUSTER_NAME_LABEL, refTo } from '../upstream/cluster-api.js';
import type { Argument, ContractRef, KubeadmConfigSpec, KubeadmRun } from '../upstream/cluster-api.js';
import type { ControlPlane } from './control-plane.js';
import { kubeVip } from './kube-vip.js';
import { machinesOf, ONE_AT_A_TIME, standaloneProblems } from './standalone.js';

const CONTROL_PLANE_LABEL = 'cluster.x-k8s.io/control-plane';

interface ControlPlaneConfig extends KubeadmConfigSpec {
  readonly clusterConfiguration: {
    readonly apiServer?: {
      readonly certSANs?: string[];
      readonly extraArgs?: Argument[];
      readonly extraVolumes?: { name: string; hostPath: string; mountPath: string; readOnly: boolean }[];
    };
    readonly controllerManager: { readonly extraArgs?: Argument[] };
  };
  readonly initConfiguration: KubeadmRun;
  readonly postKubeadmCommands?: string[];
}

interface KubeadmControlPlaneSpec {
  readonly version: string;
  readonly replicas: number;
  readonly machineTemplate: {
    readonly spec: { infrastructureRef: ContractRef; deletion?: { nodeDrainTimeoutSeconds: number } };
  };
  readonly rollout: { before: { certificatesExpiryDays: number }; after?: string; strategy: typeof ONE_AT_A_TIME };
  readonly kubeadmConfigSpec: ControlPlaneConfig;
}

type KubeadmControlPlane = WithSpec<'KubeadmControlPlane', KubeadmControlPlaneSpec>;

const TRUST = {
  extraArgs: toArguments({ [AUTHENTICATION_FLAG]: AUTHENTICATION_PATH }),
  extraVolumes: [
    { name: 'authentication', hostPath: AUTHENTICATION_FOLDER, mountPath: AUTHENTICATION_FOLDER, readOnly: true },
  ],
};
const TRUST_FILE = { path: AUTHENTICATION_PATH, permissions: '0644', content: TRUSTING_NOBODY };

/** A cloud's load balancer can take longer than kubeadm's four minutes to pass calls to a new machine. */
const START_UP = { controlPlaneComponentHealthCheckSeconds: 1200 };

/** Any change in what this returns replaces the control plane's machines. */
function configOf(cluster: Cluster, machineTemplateName: string): ControlPlaneConfig {
  const { address, certSANs } = cluster.spec.controlPlane;
  const { hasCloudController } = infrastructureOf(cluster.provider);
  const node = kubeadmConfig(cluster, machinesOf(cluster), machineTemplateName);
  const run: KubeadmRun = { ...node.joinConfiguration, timeouts: START_UP };
  const needsFile = patchesNeedAuthenticationFile(cluster);
  const config: ControlPlaneConfig = {
    ...node,
    files: needsFile ? [...node.files, TRUST_FILE] : node.files,
    initConfiguration: run,
    joinConfiguration: run,
    // Never empty: Cluster API refuses an update that removes it, as dropping the last of certSANs would.
    clusterConfiguration: {
      apiServer: unlessEmpty({ certSANs: unlessEmpty(certSANs), ...(needsFile && TRUST) }),
      controllerManager: {
        extraArgs: toArguments({ profiling: 'false', ...(hasCloudController && { 'cloud-provider': 'external' }) }),
      },
    },
  };
  if (!address) return config;
  const { files, beforeKubeadm, afterKubeadm } = kubeVip(address, cluster.imageMirror);
  return {
    ...config,
    files: [...config.files, ...files],
    preKubeadmCommands: [...node.preKubeadmCommands, beforeKubeadm],
    postKubeadmCommands: [afterKubeadm],
  };
}

export const kubeadmControlPlane: ControlPlane = {
  newestMinor: 36,
  renewsBy: 'replacing-older',

  add(scope, props) {
    const { cluster, patches } = props;
    const group = machinesOf(cluster);
    const template = new MachineTemplate(scope, 'MachineTemplate', { ...props, group });
    // A patch or a toleration may have put volumes on these machines too.
    const nodeDrainTimeoutSeconds = defaultDrainSeconds(cluster);
    const manifest: KubeadmControlPlane = {
      apiVersion: 'controlplane.cluster.x-k8s.io/v1beta2',
      kind: 'KubeadmControlPlane',
      metadata: metadataOf(cluster),
      spec: {
        version: cluster.spec.controlPlane.version,
        replicas: cluster.spec.controlPlane.replicas,
        machineTemplate: {
          spec: {
            infrastructureRef: refTo(template.manifest),
            deletion: nodeDrainTimeoutSeconds ? { nodeDrainTimeoutSeconds } : undefined,
          },
        },
        // kubeadm's certificates last a year, and nothing renews them on a running machine.
        rollout: {
          before: { certificatesExpiryDays: 30 },
          after: cluster.spec.controlPlane.certificatesIssuedAfter,
          strategy: ONE_AT_A_TIME,
        },
        kubeadmConfigSpec: configOf(cluster, template.name),
      },
    };
    const resource = new KubeObject(
      scope,
      'Resource',
      annotated(withKeptConfig(patches.apply(manifest, group.name), cluster), NEVER_PRUNE),
    );
    const matchLabels = { [CLUSTER_NAME_LABEL]: cluster.metadata.name, [CONTROL_PLANE_LABEL]: '' };
    new HealthCheck(scope, 'HealthCheck', { ...props, group, selector: { matchLabels } });
    return resource.manifest;
  },

  problems: (cluster) => [...standaloneProblems(cluster)],
};
