// Validation and plans speak of the whole fleet. This leaves of them what one person may know.
import { dataStoreOwners } from '../../apps/rights/boundaries.js';
import { namespacesOf } from '../../apps/units/namespace.js';
import { hasErrors, InvalidFleet, type Diagnostic as FleetDiagnostic } from '../../gitops/diagnostic.js';
import type { ButlerError } from '../../lib/errors.js';
import type { Review } from '../../gitops/gate/review.js';
import { splitDocuments } from '../../gitops/intent/rewrite.js';
import { SourceFile } from '../../gitops/intent/source-file.js';
import { getAt } from '../../lib/data.js';
import type { Files } from '../../gitops/layout.js';
import { fileDiff } from '../../gitops/plan/manifest-diff.js';
import { totalOf, upperBoundsOf, worst, type Plan } from '../../gitops/plan/plan.js';
import type { ChangeResult, Diagnostic, PlanSummary } from '../api.js';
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

/** A page has no flags. Messages name them in parentheses, or offer them as another way. */
const withoutFlags = (text: string): string =>
  text.replace(/ \(--[a-z-]+(?: and --[a-z-]+)?\)|, or [\w ]+ with --[a-z-]+(?=$|\))/g, '');

/** Messages name what is another team's as `NAMESPACE/NAME` or `team NAME`, and a proposal by its branch. */
export function censored(message: string, viewer: Viewer): string {
  const text = withoutFlags(message);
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
    .replace(
      /(?<![\w./-])(?:cluster |fleet\/teams\/)?([\w-]+)\/([\w./-]*\w)/g,
      (all, namespace: string, name: string) =>
        // `default` also starts the names of a hypervisor's images and networks.
        hidden.has(namespace) &&
        !viewer.sees(viewer.teamOf({ namespace, name })) &&
        (namespace !== 'default' || all.startsWith('cluster '))
          ? "another team's"
          : all,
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

export function visiblePlan(plan: Plan, viewer: Viewer): Plan {
  const changes = plan.changes.filter(({ kind, name, namespace }) =>
    viewer.sees(kind === 'Team' ? name : kind === 'TenantCluster' ? viewer.teamOf({ namespace, name }) : namespace),
  );
  const quotas = plan.quotas?.filter(({ team }) => viewer.sees(team));
  const costs = plan.costs?.filter(({ team }) => viewer.sees(team));
  const profiles = plan.profiles?.filter(({ namespace }) => viewer.sees(namespace));
  if (changes.length === plan.changes.length) return { ...plan, quotas, profiles, costs };
  const [rating, totals] = [worst(changes.map((each) => each.rating)), totalOf(changes.flatMap(({ pools }) => pools))];
  return { rating, totals, changes, quotas, profiles, costs };
}

export const summaryOf = (plan: Plan): PlanSummary => ({
  rating: plan.rating,
  totals: plan.totals,
  upperBounds: upperBoundsOf(plan),
});

/** Of a file that is not theirs, only the documents of their own Teams. */
function visibleText(path: string, bytes: Buffer | undefined, viewer: Viewer): Buffer | string | undefined {
  if (!bytes || viewer.seesFile(path)) return bytes;
  const { text, documents, syntaxError } = new SourceFile(path, bytes);
  const isOwnTeam = (document: unknown): boolean =>
    getAt(document, ['kind']) === 'Team' && viewer.sees(String(getAt(document, ['metadata', 'name'])));
  return syntaxError
    ? ''
    : splitDocuments(text)
        .filter((_, index) => isOwnTeam(documents[index]))
        .join('');
}

export function visibleDiff(before: Files, after: Files, viewer: Viewer): string {
  const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => !before.get(path)?.equals(after.get(path) ?? Buffer.alloc(0)),
  );
  const diffs = paths.sort().map((path) => {
    const [old = '', now = ''] = [before, after].map((files) => visibleText(path, files.get(path), viewer));
    return old === now ? '' : fileDiff(path, old, now);
  });
  return diffs.join('');
}

export const visibleReview = (review: Review, viewer: Viewer): Pick<ChangeResult, 'plan' | 'diagnostics' | 'diff'> => ({
  plan: visiblePlan(review.plan, viewer),
  diagnostics: visibleDiagnostics(review.diagnostics, viewer),
  diff: visibleDiff(review.before.source.files, review.after.source.files, viewer),
});
