// Validation and plans speak of the whole fleet. This leaves of them what one person may know.
import { dataStoreOwners } from '../../apps/rights/boundaries.js';
import { namespacesOf } from '../../apps/units/namespace.js';
import { hasErrors, InvalidFleet, type Diagnostic as FleetDiagnostic } from '../../gitops/diagnostic.js';
import type { ButlerError } from '../../lib/errors.js';
import type { Review } from '../../gitops/gate/review.js';
import type { FileChanges } from '../../gitops/layout.js';
import { manifestDiff } from '../../gitops/plan/manifest-diff.js';
import { totalOf, worst, type Plan } from '../../gitops/plan/plan.js';
import type { ChangeResult, Diagnostic } from '../api.js';
import type { Viewer } from './viewer.js';

const ELSEWHERE: Diagnostic = {
  severity: 'error',
  message: "this cannot be merged because of a file that is not your team's",
  help: 'ask a platform admin, who sees the reason',
};

/** A mistyped reference gets suggestions from the whole fleet. */
function withoutSuggestions(text: string, hidden: ReadonlySet<string>): string {
  return text.replace(
    /did you mean ([\w.-]+)\?|use one of: ([\w.-]+(?:, [\w.-]+)*)(?: and \d+ more)?/g,
    (all, one?: string, list?: string) => {
      const names = (one ?? list ?? '').split(', ');
      const shown = names.filter((name) => !hidden.has(name));
      if (shown.length === names.length) return all;
      return shown.length > 0 ? `use one of: ${shown.join(', ')}` : 'check the name';
    },
  );
}

/** Messages name what is another team's as `NAMESPACE/NAME` or `team NAME`, and a proposal by its branch. */
export function censored(text: string, viewer: Viewer): string {
  if (viewer.isPlatformAdmin) return text;
  const { fleet } = viewer;
  const teams = fleet.resources.all('Team').map(({ metadata }) => metadata.name);
  const hidden = new Set([...teams, ...namespacesOf(fleet)].filter((name) => !viewer.sees(name)));
  const words = text.replace(new RegExp(`[\\w/]*butler/${fleet.intent.settings.name}/[\\w-]+`, 'g'), 'its branch');
  const theirProviders = fleet.resources
    .all('ProviderConfig')
    .filter(({ spec }) => hidden.has(spec.scope?.teamRef?.name ?? ''))
    .map(({ metadata }) => metadata.name);
  const theirDatastores = [...dataStoreOwners(fleet)].flatMap(([name, team = '']) => (hidden.has(team) ? name : []));
  return withoutSuggestions(words, new Set([...hidden, ...theirProviders, ...theirDatastores]))
    .replace(/NetworkPool [\w.-]+ reserves(?: \(.*\))?/g, 'the platform reserves')
    .replace(/[\d.-]+ of (?:deleted )?cluster ([\w-]+)\/[\w.-]*\w/g, (all, namespace: string) =>
      hidden.has(namespace) ? 'addresses that are in use' : all,
    )
    .replace(/(?<![\w./-])(?:cluster |fleet\/teams\/)?([\w-]+)\/[\w./-]*\w/g, (all, namespace: string) =>
      // `default` also starts the names of a hypervisor's images and networks.
      hidden.has(namespace) && (namespace !== 'default' || all.startsWith('cluster ')) ? "another team's" : all,
    )
    .replace(/\b(?:team|namespace) ([\w-]+)/gi, (all, name: string) => (hidden.has(name) ? 'another team' : all));
}

export function visibleDiagnostics(diagnostics: readonly FleetDiagnostic[], viewer: Viewer): Diagnostic[] {
  const own = diagnostics.filter(({ file }) => viewer.seesFile(file));
  const shown = own.map(({ severity, message, help, file, line, source }) => ({
    ...{ severity, file, line, source },
    message: censored(message, viewer),
    help: censored(help, viewer),
  }));
  return hasErrors(diagnostics) && !hasErrors(own) ? [ELSEWHERE, ...shown] : shown;
}

export const diagnosticsOf = (error: ButlerError, viewer: Viewer): Diagnostic[] =>
  error instanceof InvalidFleet
    ? visibleDiagnostics(error.diagnostics, viewer)
    : [{ severity: 'error', message: censored(error.message, viewer), help: censored(error.help ?? '', viewer) }];

function visiblePlan(plan: Plan, viewer: Viewer): Plan {
  const changes = plan.changes.filter(({ namespace }) => viewer.sees(namespace));
  const quotas = plan.quotas?.filter(({ team }) => viewer.sees(team));
  const costs = plan.costs?.filter(({ team }) => viewer.sees(team));
  const profiles = plan.profiles?.filter(({ namespace }) => viewer.sees(namespace));
  if (changes.length === plan.changes.length) return { ...plan, quotas, profiles, costs };
  const [rating, totals] = [worst(changes.map((each) => each.rating)), totalOf(changes.flatMap(({ pools }) => pools))];
  return { rating, totals, changes, quotas, profiles, costs };
}

function intentChanges({ before, after }: Review, viewer: Viewer): FileChanges {
  const [old, now] = [before.source.files, after.source.files];
  const paths = [...new Set([...old.keys(), ...now.keys()])].filter(
    (path) => viewer.seesFile(path) && !old.get(path)?.equals(now.get(path) ?? Buffer.alloc(0)),
  );
  return new Map(paths.map((path) => [path, now.get(path) ?? null]));
}

export const visibleReview = async (
  review: Review,
  viewer: Viewer,
): Promise<Pick<ChangeResult, 'plan' | 'diagnostics' | 'diff'>> => ({
  plan: visiblePlan(review.plan, viewer),
  diagnostics: visibleDiagnostics(review.diagnostics, viewer),
  diff: await manifestDiff(review.base, intentChanges(review, viewer)),
});
