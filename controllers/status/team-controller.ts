import { ownerNameOf } from '../../crds/imported.js';
import { formatSize } from '../../lib/units.js';
import { formatAmount, limitsOf, MEASURES, quotaStatusOf, usageOf, type Limits, type Usage } from '../../crds/usage.js';
import { stampConditions, type Finding } from '../../kube/conditions.js';
import { DONE, type Controller } from '../runtime/controller.js';
import type { Reporter } from '../runtime/reporter.js';
import { onKeyChange, type StatusCaches } from './caches.js';
import { warningNotices } from './notices.js';
import { finding } from './verdict.js';

const QUOTA_CONDITION = 'WithinQuota';

function quotaFinding(usage: Usage, limits: Limits): Finding {
  const state = quotaStatusOf(usage, limits);
  const tight = MEASURES.filter((measure) => quotaStatusOf(usage, { [measure]: limits[measure] }) !== 'OK').map(
    (measure) =>
      `${measure}: ${formatAmount(measure, usage[measure])} of ${formatAmount(measure, limits[measure] ?? 0)}`,
  );
  const reason = { OK: 'WithinQuota', Warning: 'NearQuota', Exceeded: 'QuotaExceeded' }[state];
  return finding(QUOTA_CONDITION, state !== 'Exceeded', { reason, message: tight.join(', ') || 'No limit is near' });
}

export function teamController({ teams, configs, tenantClusters }: StatusCaches, reporter: Reporter): Controller {
  return {
    name: 'team',
    caches: [teams, configs, tenantClusters],
    keys: () => teams.keys(),
    subscribe(enqueue) {
      onKeyChange(teams, enqueue);
      configs.onChange(() => teams.keys().forEach((key) => enqueue(key)));
      tenantClusters.onChange((before, after) => {
        const [was, is] = [before?.metadata, after?.metadata];
        if (was?.uid !== is?.uid || was?.generation !== is?.generation)
          for (const each of [before, after]) if (each) enqueue(ownerNameOf(each));
      });
    },
    async reconcile(name, signal) {
      const team = teams.get(name);
      if (!team?.spec) return DONE;
      const { users = [], groups = [] } = team.spec.access ?? {};
      const usage = usageOf(tenantClusters.inGroup(name).map(({ spec }) => spec));
      const limits = limitsOf(team.spec, configs.all()[0]?.spec);
      const { nodes, cpu, memory, storage } = usage;
      const status = {
        clusterCount: usage.clusters,
        memberCount: users.length + groups.length,
        quotaStatus: quotaStatusOf(usage, limits),
        resourceUsage: { nodes, cpu, memory: formatSize(memory), storage: formatSize(storage) },
        observedGeneration: team.metadata.generation,
        conditions: stampConditions(team, [quotaFinding(usage, limits)], new Date()),
      };
      await reporter.setStatus(team, status, signal, warningNotices(team.status, status, QUOTA_CONDITION));
      return DONE;
    },
  };
}
