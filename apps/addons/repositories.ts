// Where a team's own chart may come from. The management cluster fetches it, and goes wherever that server sends it.
import { isTombstone } from '../../constructs/model/cluster.js';
import type { Resource } from '../../crds/kinds.js';
import type { Fleet, Platform } from '../fleet.js';
import type { Report } from '../intent.js';

/** Anybody can publish there, but nobody can choose their addresses or their redirects. */
export const PUBLIC_REGISTRIES = ['docker.io', 'registry-1.docker.io', 'ghcr.io', 'public.ecr.aws', 'quay.io'].map(
  (host) => `oci://${host}`,
);

export const REPOSITORY_PATH = ['spec', 'helm', 'repository'];

export const ALLOW_REPOSITORY =
  'publish the chart in an allowed repository, or ask a platform admin to list this one in spec.chartRepositories of the ButlerConfig';

/** A last label of letters rules out every spelling of an IP address. */
const NAMED_WITH_TLS = /^(?:https|oci):\/\/((?:[a-z0-9-]+\.)+[a-z][a-z0-9-]*)\.?(?::\d+)?(?:\/|$)/i;
/** A pod's resolver completes SERVICE.NAMESPACE, and most system namespaces have a hyphen. */
const INTERNAL_NAME =
  /\.(svc|pod|local|localhost|localdomain|internal|arpa|default|argocd|dex|monitoring|logging|[a-z0-9]*-[a-z0-9-]*)$|\.svc\./i;
/** Nothing that a server could take for a way out of a folder. */
const PLAIN_PATH = /^(\/[\w-][\w.-]*)*$/;

const trimmed = (url: string): string => url.replace(/\/+$/, '');

const isWithin = (url: string, allowed: string): boolean =>
  trimmed(url).startsWith(trimmed(allowed)) && PLAIN_PATH.test(trimmed(url).slice(trimmed(allowed).length));

/** The platform calls those of its catalog in any case. */
export const isAllowedRepository = (url: string, { config, catalog }: Platform): boolean =>
  (config.chartRepositories ?? PUBLIC_REGISTRIES).some((allowed) => isWithin(url, allowed)) ||
  Object.values(catalog).some(({ chart }) => trimmed(chart.repository) === trimmed(url));

function looksPublic(url: string): boolean {
  const host = NAMED_WITH_TLS.exec(url)?.[1];
  return !!host && !INTERNAL_NAME.test(host);
}

export const ownCharts = ({ clusters }: Pick<Fleet, 'clusters'>): { addon: Resource<'TenantAddon'>; url: string }[] =>
  clusters
    .filter(({ cluster }) => !isTombstone(cluster))
    .flatMap(({ addons }) =>
      addons.flatMap((addon) => (addon.spec.helm ? { addon, url: addon.spec.helm.repository } : [])),
    );

/** Until the platform writes a list, the gate leaves any other public repository to a platform admin. */
export function checkRepositories(fleet: Fleet, report: Report): void {
  const hasList = !!fleet.config.chartRepositories;
  for (const { addon, url } of ownCharts(fleet)) {
    if (isAllowedRepository(url, fleet) || (!hasList && looksPublic(url))) continue;
    const message = hasList
      ? `the platform does not allow charts from ${url}`
      : `${url} may lead into the management cluster's network: it is not an https:// or oci:// URL with a public name`;
    report(addon, { path: REPOSITORY_PATH, message, help: ALLOW_REPOSITORY, since: '0.2.0' });
  }
}
