// Steward issues certificates with kubeadm's code, which counts their year from the start of the process. So one that has
// run for a year would issue only expired ones, and renewing earlier would gain no time.
import type { Release } from '../../constructs/addons/release.js';
import { mirrored } from '../../constructs/image-mirror.js';
import { CONFINED, CONFINED_POD } from '../../constructs/confined.js';
import { allowAccounts, type RoleAndBinding } from '../../constructs/rights/rbac.js';
import type { CronJob, PodSpec, ServiceAccount } from '../../constructs/upstream/kubernetes.js';
import { withoutV } from '../../lib/units.js';
import type { Context } from './model.js';

export function weeklyRestart(
  { spec, versionOf }: Context,
  { namespace }: Release,
): [ServiceAccount, ...RoleAndBinding, CronJob] {
  const metadata = { name: 'butler-steward-restart', namespace };
  const rules = [{ apiGroups: ['apps'], resources: ['deployments'], verbs: ['get', 'list', 'patch'] }];
  const image = mirrored(`docker.io/alpine/kubectl:${withoutV(versionOf('kubectl'))}`, spec.imageMirror);
  const selector = 'app.kubernetes.io/instance=steward,app.kubernetes.io/component=controller-manager';
  const command = ['kubectl', 'rollout', 'restart', 'deployment', `--namespace=${namespace}`, `--selector=${selector}`];
  const pod: PodSpec = {
    serviceAccountName: metadata.name,
    restartPolicy: 'Never',
    securityContext: CONFINED_POD,
    containers: [{ name: 'restart', image, command, ...CONFINED }],
  };
  const job = { backoffLimit: 2, activeDeadlineSeconds: 3000, template: { spec: pod } };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    ...allowAccounts(metadata, rules, metadata),
    {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata,
      spec: { schedule: '17 4 * * 2', concurrencyPolicy: 'Forbid', jobTemplate: { spec: job } },
    },
  ];
}
