import { Option } from 'clipanion';
import { renewCertificates } from '../../gitops/operations/renew-certificates.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { nameArgument, ResourceCommands } from '../base/resource-commands.js';
import { namespaceOption, selectorOf } from '../input/options.js';

export const commands = [
  new ResourceCommands('cluster', 'Clusters').change('certs rotate', {
    description: "Propose renewing the certificates of a cluster's control plane",
    details:
      'A hosted control plane restarts, and a standalone one gets new machines. The CA stays, so the old certificates are valid until they expire.',
    examples: [['See what it takes', '$0 cluster certs rotate shop --dry-run']],
    flags: () => ({
      ...nameArgument(),
      namespace: namespaceOption(),
      // Go Butler's.
      type: Option.String('--type', 'all', { hidden: true }),
      yes: Option.Boolean('-y,--yes', false, { hidden: true }),
    }),
    operation(flags) {
      if (flags.type === 'ca')
        throw new ButlerError("no command replaces a cluster's CA", "see the manual's page on certificates");
      if (flags.type === 'kubeconfigs')
        flags.environment.notify("A control plane's certificates are renewed together.");
      else if (flags.type !== 'all') throw new UsageMistake(`--type takes all or kubeconfigs, not ${flags.type}`);
      return renewCertificates(selectorOf(flags), new Date());
    },
  }),
];
