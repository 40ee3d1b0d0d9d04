import { AUTHENTICATION_RELEASE } from '../../constructs/rights/authentication.js';
import { ACCESS_RELEASE } from '../../constructs/rights/tenant.js';
import type { Release } from '../../constructs/addons/release.js';
import { releaseName as helmReleaseName } from '../../crds/addon-definition.js';
import { checkSchema } from '../../crds/check-schema.js';
import { suggest } from '../../lib/problem.js';
import type { Platform } from '../fleet.js';
import type { Report } from '../intent.js';
import { definitionOf } from './catalog.js';
import { findCycle } from './dependencies.js';
import type { ResolvedAddon } from './requests.js';

/** Even while they are absent, or a team's addon could block the fleet's first IdentityProvider. */
const RESERVED = [ACCESS_RELEASE, AUTHENTICATION_RELEASE];

/** All that one cluster is to get. */
export interface Installation {
  /** What to call the cluster in a message. */
  readonly place: string;
  /** With their final dependencies. */
  readonly addons: readonly ResolvedAddon[];
  /** The releases that Butler adds by itself. */
  readonly companions: readonly Release[];
}

/** Reports addons that could never be installed together. */
export function checkTogether(
  { place, addons, companions }: Installation,
  { catalog }: Platform,
  report: Report,
): void {
  const releases = [...companions, ...addons.map(({ release }) => release)];
  const byName = new Map(releases.map((release) => [release.name, release]));
  for (const { release, request } of addons) {
    const { name, releaseName, namespace, dependsOn } = release;
    const path = [...request.at, request.dependsOn ? 'dependsOn' : 'addon'];
    for (const missing of dependsOn.filter((each) => !byName.has(each))) {
      const help = definitionOf(catalog, missing) ? `enable ${missing} too` : suggest(missing, byName.keys());
      report(request.by, { path, message: `${name} depends on ${missing}, which ${place} does not have`, help });
    }

    const cycle = findCycle(name, (each) => byName.get(each)?.dependsOn ?? []);
    // A cycle within the catalog has been reported at its definitions.
    if (cycle && !findCycle(name, (each) => definitionOf(catalog, each)?.dependsOn ?? [])) {
      report(request.by, { path, ...cycle });
    }

    const refuseName = (message: string): void =>
      report(request.by, { path: request.at, message, help: 'give it another releaseName' });
    const first = releases.find((other) => other.releaseName === releaseName && other.namespace === namespace);
    if (RESERVED.includes(name) || companions.some((other) => other.name === name))
      refuseName(`Butler installs a release named ${name} itself`);
    else if (first !== release) {
      refuseName(`${name} and ${first?.name} are both the Helm release ${namespace}/${releaseName}`);
    } else if (checkSchema(helmReleaseName, releaseName).problems.length > 0) {
      refuseName(`${releaseName} cannot name a Helm release, which takes at most 53 letters, digits and inner hyphens`);
    }
  }
}
