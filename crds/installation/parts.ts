// What the parts of a ButlerInstallation have in common.
import { valuesFrom } from '../addons.js';
import * as f from '../fields.js';
import { object, optional } from '../fields.js';

export const enabled = optional(f.flag, 'Set it to false to switch it off.');

export const external = optional(
  f.flag,
  'The cluster has it from elsewhere, so Butler uses it but does not install it.',
);

export const chartPart = object({
  enabled,
  version: optional(f.chartVersion, "The chart's version. Default: the release's."),
  values: optional(f.freeform, "Helm values, merged over Butler's: lists replace, and null removes a default."),
  valuesFrom,
});
