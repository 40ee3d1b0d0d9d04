import valid from 'semver/functions/valid.js';
import { moveProblem } from '../../../apps/addons/upgrades.js';
import { catalogChartIn, versionIn } from '../../../apps/addons/versions.js';
import type { Fleet } from '../../../apps/fleet.js';
import { ADDON_LABEL } from '../../../constructs/manifest.js';
import { partName } from '../../../constructs/model/names.js';
import { HELM_API } from '../../../constructs/upstream/flux.js';
import { qualifiedName } from '../../../crds/kinds.js';
import { getAt } from '../../../lib/data.js';
import { ButlerError } from '../../../lib/errors.js';
import { withoutV } from '../../../lib/units.js';
import { findDefinition } from '../../operations/addons.js';
import { currentCondition, lastChangeOf, type LiveResource } from '../../operations/live-objects.js';
import { NOT_APPLIED, whyNewEnough, type Goal, type Trouble } from './goal.js';
import { handOver, raise } from '../../operations/addon-pins.js';

function releaseTrouble(live: LiveResource | undefined, version: string): Trouble | undefined {
  if (!live || withoutV(String(getAt(live.spec, ['chart', 'spec', 'version']))) !== withoutV(version))
    return NOT_APPLIED;
  const ready = currentCondition(live, 'Ready');
  if (ready?.status === 'True') return undefined;
  return {
    reason: `its release is not ready${ready?.message ? `: ${ready.message}` : ' yet'}`,
    hasFailed: currentCondition(live, 'Released')?.status === 'False',
    since: lastChangeOf(live),
  };
}

export function addonGoal(fleet: Fleet, addon: string, version: string): Goal {
  findDefinition(fleet, addon);
  if (!valid(version, { loose: true }))
    throw new ButlerError(`${version} is not a chart version`, 'check its spelling');
  return {
    keepsMachines: true,
    label: `${addon} ${version}`,
    isReached: (cluster) => versionIn(cluster, addon) === withoutV(version),
    whyUnaffected(cluster) {
      const present = versionIn(cluster, addon);
      return present ? whyNewEnough(present, version) : `it does not have the catalog's ${addon}`;
    },
    move(draft, cluster) {
      const chart = catalogChartIn(cluster, addon);
      const problem = chart && moveProblem(fleet, { addon, chart: { ...chart, version }, from: chart.version });
      if (problem) throw new ButlerError(problem.message, problem.help);
      raise(draft, fleet, cluster, addon, version);
    },
    finish: (draft, moved) => handOver(draft, fleet, moved, { addon, version }),
    async readHealth(list) {
      const releases = await list({ apiVersion: HELM_API, kind: 'HelmRelease' }, `${ADDON_LABEL}=${addon}`);
      return ({ cluster }) =>
        releaseTrouble(releases.get(qualifiedName({ ...cluster.metadata, name: partName(cluster, addon) })), version);
    },
  };
}
