// Why it matters that a pool keeps its templates.
import type { KeptTemplates } from '../../crds/kept-templates.js';
import { specOf, type PoolObjects } from '../machines/machine-owners.js';

/** Each fix is known by text that it put in a template, so a pool hears only of those that it lacks. Worst first. */
const FIXES: readonly (readonly [sign: string, without: string])[] = [
  ['imagePullCredentialsVerificationPolicy', 'On Kubernetes 1.32 to 1.34, the kubelet of a new worker does not start.'],
  ['anonymous-auth', "The cloud's load balancer finds no healthy API server."],
  ['LiveMigrateIfPossible', 'Maintenance of a Harvester host restarts its machines, and leaves their Nodes cordoned.'],
  ['infraClusterSecretRef', 'A machine that is deleted before it has bootstrap data never goes away.'],
  [
    'kube-vip.hosts',
    'Under a cloud controller, kube-vip may not find the API server, and so not announce its address.',
  ],
  ['controlPlaneComponentHealthCheckSeconds', 'kubeadm may give up before a slow load balancer answers.'],
  ['DPkg::Lock::Timeout', "A new machine's first boot can fail while the image installs its own updates."],
  ['multipathd', "On images with multipathd, Longhorn's volumes may not mount."],
];

const UNEXPLAINED = 'Its machines get none of the changes that Butler has made to its own templates.';

export function fixesMissing(kept: KeptTemplates, own: PoolObjects): string[] {
  const parts = [
    [kept.machine?.spec, specOf(own.machine)],
    [kept.bootstrap?.spec, specOf(own.bootstrap)],
    [kept.config, own.config],
  ].flatMap(([held, ours]) => (held && ours ? [{ held: JSON.stringify(held), ours: JSON.stringify(ours) }] : []));
  const missing = FIXES.filter(([sign]) => parts.some(({ held, ours }) => ours.includes(sign) && !held.includes(sign)));
  return missing.length > 0 ? missing.map(([, without]) => without) : [UNEXPLAINED];
}
