// Faults that do not depend on any cluster, so they show before the first one is hit by them.
import type { Platform } from '../fleet.js';
import type { Report } from '../intent.js';
import { warnOfPlainSecrets } from './plain-secrets.js';
import { chartOf } from './requests.js';
import { selectorProblems } from './selector.js';

export function checkAddons(platform: Platform, report: Report): void {
  for (const addon of platform.resources.all('PlatformAddon')) {
    const { addon: name, version, valuesFrom, clusterSelector = {} } = addon.spec;
    chartOf([{ name, version, valuesFrom, by: addon, at: ['spec'] }], platform, report);
    for (const problem of selectorProblems(clusterSelector)) report(addon, problem);
  }
  warnOfPlainSecrets(platform.resources, report);
}
