// Whether the forge still makes the gate binding. It needs no management cluster.
import { wantedProtection } from '../../gitops/ci/protect.js';
import type { Workspace } from '../../gitops/workspace.js';
import { ButlerError } from '../../lib/errors.js';
import { failed, ok, warning, type Finding } from './finding.js';

const PROTECT = 'run `butleradm repo protect`';

export async function forgeFindings(workspace: Workspace): Promise<Finding[]> {
  try {
    const connection = await workspace.connect();
    const { gate, services, protection } = await wantedProtection(connection);
    const [drift, { isProtected }] = await Promise.all([services.drift(protection), services.rules()]);
    const { baseBranch } = connection.repository;
    const ofRules = isProtected
      ? drift.map(({ message, help = PROTECT, isUncertain }) =>
          (isUncertain ? warning : failed)('protection', message, help),
        )
      : [
          warning(
            'protection',
            `${baseBranch} is not protected, so anybody who can push can go round the gate`,
            PROTECT,
          ),
        ];
    const behind = `${[...gate.changes.keys()].join(', ')} should change`;
    return [
      ...(ofRules.length > 0 ? ofRules : [ok('protection', `${baseBranch} has the rules that the gate needs`)]),
      gate.changes.size > 0
        ? warning('files', behind, 'run `butleradm repo sync`')
        : ok('files', 'the jobs and CODEOWNERS are current'),
    ];
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    return [
      warning(
        'protection',
        `it could not be checked: ${error.message}`,
        "run this with the token of one of the repository's administrators",
      ),
    ];
  }
}
