// A run loads only the module that holds its command. Modules are listed in the order of the help.
import type { CommandClass } from 'clipanion';
import type { Context } from './context.js';

export interface Program {
  readonly label: string;
  readonly modules: readonly (() => Promise<{ readonly commands: readonly CommandClass<Context>[] }>)[];
}

const builtins: Program['modules'] = [() => import('./builtins.js')];

export const PROGRAMS = {
  butlerctl: {
    label: 'Kubernetes clusters through pull requests',
    modules: [
      () => import('./butlerctl/cluster-view.js'),
      () => import('./butlerctl/cluster-create.js'),
      () => import('./butlerctl/cluster-change.js'),
      () => import('./butlerctl/cluster-edit.js'),
      () => import('./butlerctl/deletion.js'),
      () => import('./butlerctl/cluster-export.js'),
      () => import('./butlerctl/cluster-history.js'),
      () => import('./butlerctl/cluster-adopt.js'),
      () => import('./butlerctl/cluster-import.js'),
      () => import('./butlerctl/cluster-release.js'),
      () => import('./butlerctl/apply.js'),
      () => import('./butlerctl/profile.js'),
      () => import('./butlerctl/quota.js'),
      () => import('./butlerctl/addon.js'),
      () => import('./butlerctl/pr.js'),
      () => import('./butlerctl/pr-revert.js'),
      () => import('./butlerctl/validate.js'),
      () => import('./butlerctl/synth.js'),
      () => import('./butlerctl/plan.js'),
      () => import('./butlerctl/check.js'),
      () => import('./butlerctl/cluster-kubeconfig.js'),
      () => import('./butlerctl/cluster-inspect.js'),
      () => import('./butlerctl/cluster-certs-rotate.js'),
      () => import('./butlerctl/drift.js'),
      () => import('./butlerctl/cluster-on-call.js'),
      () => import('./butlerctl/access.js'),
      () => import('./butlerctl/secret.js'),
      () => import('./butlerctl/secret-rotate-key.js'),
      () => import('./butlerctl/login.js'),
      () => import('./butlerctl/context.js'),
      () => import('./butlerctl/credential.js'),
      ...builtins,
    ],
  },
  butleradm: {
    label: "Operate Butler's platform",
    modules: [
      () => import('./butleradm/init.js'),
      () => import('./butleradm/bootstrap.js'),
      () => import('./butleradm/bootstrap-destroy.js'),
      () => import('./butleradm/install.js'),
      () => import('./butleradm/images.js'),
      () => import('./butleradm/upgrade.js'),
      () => import('./butleradm/repo.js'),
      () => import('./butleradm/provider.js'),
      () => import('./butleradm/provider-validate.js'),
      () => import('./butleradm/addon.js'),
      () => import('./butleradm/team.js'),
      () => import('./butleradm/team-members.js'),
      () => import('./butleradm/user.js'),
      () => import('./butleradm/idp.js'),
      () => import('./butleradm/idp-check.js'),
      () => import('./butleradm/config.js'),
      () => import('./butleradm/secret.js'),
      () => import('./butleradm/secret-rotate-key.js'),
      () => import('./butleradm/network.js'),
      () => import('./butleradm/sweep.js'),
      () => import('./butleradm/rollout.js'),
      () => import('./butleradm/rollout-control.js'),
      () => import('./butleradm/health.js'),
      () => import('./butleradm/report.js'),
      () => import('./butleradm/backup.js'),
      () => import('./butleradm/backup-verify.js'),
      () => import('./butleradm/restore.js'),
      () => import('./butleradm/console.js'),
      () => import('./butleradm/console-secrets.js'),
      ...builtins,
    ],
  },
  'butler-controller': {
    label: "Report the status of Butler's resources",
    modules: [() => import('./controllers/status.js'), ...builtins],
  },
  'butler-bootstrap': {
    label: 'Carry out the ClusterBootstrap',
    modules: [() => import('./controllers/bootstrap.js'), ...builtins],
  },
  'butler-provider': {
    label: 'Carry out MachineRequests',
    modules: [() => import('./controllers/provider.js'), ...builtins],
  },
  'butler-console': {
    label: 'Serve the console',
    modules: [() => import('./controllers/console.js'), ...builtins],
  },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof PROGRAMS;
