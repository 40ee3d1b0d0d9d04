import { controlPlaneOf } from '../../constructs/control-planes/index.js';
import { isTombstone } from '../../constructs/model/cluster.js';
import { ISSUED_AFTER } from '../../crds/certificate-renewal.js';
import { isLater } from '../plan/fields.js';
import { clusterPairs, type Rule } from './rule.js';

/** Where a renewal renames the machines' template, its revert would rename it again. */
export const renewalRule: Rule = function* (change) {
  for (const [name, { before, after }] of clusterPairs(change)) {
    if (!before || !after || isTombstone(after.cluster)) continue;
    const [was, is] = [before, after].map(({ cluster }) => cluster.spec.controlPlane.certificatesIssuedAfter);
    if (was === is || isLater(is, was) || controlPlaneOf(after.cluster).renewsBy !== 'replacing-all') continue;
    yield change.after.diagnose(after.source, {
      path: ISSUED_AFTER,
      message: `taking back the renewal of cluster ${name} would replace its control plane's machines a second time`,
      help: `keep certificatesIssuedAfter at "${was}": it has no further effect`,
    });
  }
};
