// What `acceptedText` lists may stay where it is, and goes nowhere else.
import type { FleetCluster } from '../../apps/fleet.js';
import { textFaults } from '../../apps/text.js';
import { textProblems, type TextProblem } from '../../crds/text-rules.js';
import { clusterPairs, type Rule } from './rule.js';

/** In what reaches its cloud-config, which may come from the ButlerConfig or the provider. */
function bootProblems({ cluster }: FleetCluster): TextProblem[] {
  const { sshAuthorizedKey, timeServers } = cluster.spec;
  const resolved = { kind: 'TenantCluster', spec: { sshAuthorizedKey, timeServers } };
  return textProblems(resolved);
}

export const acceptedTextRule: Rule = function* (change) {
  const { before, after } = change;
  const listed = before.fleet.intent.settings.acceptedText;
  if (!listed) return;

  // An entry may outlive its text, which must not come back under it.
  const standing = new Set([...textFaults(before.fleet.intent)].map(({ entry }) => entry));
  for (const { subject, problem, entry } of textFaults(after.fleet.intent))
    if (listed.includes(entry) && !standing.has(entry)) yield after.diagnose(subject, problem);

  for (const [name, pair] of clusterPairs(change)) {
    if (!pair.after) continue;
    const { source } = pair.after;
    const known = [...(pair.before ? bootProblems(pair.before) : []), ...textProblems(source)].map(({ text }) => text);
    for (const { path, message, text } of bootProblems(pair.after)) {
      if (known.includes(text)) continue;
      yield after.diagnose(source, {
        path: ['metadata', 'name'],
        message: `cluster ${name} would take from the platform what is accepted only for older clusters: ${message}`,
        help: `give the cluster its own spec.${path[1]}, or have a platform admin mend the default`,
      });
    }
  }
};
