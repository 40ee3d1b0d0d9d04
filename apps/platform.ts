import type { ProviderConfig } from '../constructs/model/cluster.js';
import { isTrustable, primaryProvider, trustedIssuer } from '../constructs/identity.js';
import { providerProblems } from '../constructs/cluster/provider-rules.js';
import { isErrorInEveryRelease } from '../lib/problem.js';
import { resolveCatalog } from './addons/catalog.js';
import type { Platform } from './fleet.js';
import { Resources, type Intent, type Report } from './intent.js';
import { People } from './rights/people.js';
import { checkTenancy, DEFAULT_NAMESPACE } from './tenancy.js';

export function resolvePlatform(intent: Intent, report: Report): Platform {
  const resources = new Resources(intent);
  for (const config of resources.all('ButlerConfig')) {
    if (config.metadata.name === 'butler') continue;
    report(config, { path: ['metadata', 'name'], message: 'a fleet has one ButlerConfig', help: 'name it butler' });
  }

  const providers = new Map<string, ProviderConfig>();
  for (const provider of resources.all('ProviderConfig')) {
    const problems = providerProblems(provider);
    for (const problem of problems) report(provider, problem);
    if (!problems.some(isErrorInEveryRelease)) providers.set(provider.metadata.name, provider);
  }

  const config = resources.get('ButlerConfig', 'butler')?.spec ?? {};
  const tenancy = config.multiTenancy?.mode ?? 'Optional';
  const primary = primaryProvider(resources.all('IdentityProvider'));
  const platform: Platform = {
    resources,
    config,
    tenancy,
    defaultNamespace: config.defaultNamespace ?? DEFAULT_NAMESPACE,
    catalog: resolveCatalog(resources, report),
    providers,
    issuer: primary && isTrustable(primary) ? trustedIssuer(primary) : undefined,
    people: new People(resources, tenancy),
  };
  checkTenancy(platform, report);
  return platform;
}
