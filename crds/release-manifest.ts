// A release of Butler: the file that `butleradm upgrade --release` reads, and an entry of a ButlerInstallation's `releases`.
import * as z from 'zod';
import * as f from './fields.js';
import { list, matching, object, optional, required, requiredSection } from './fields.js';

const RELEASE_FORMAT = 1;

/** Butler's own components, in the order in which an upgrade moves them. */
export const UPGRADE_ORDER = ['crds', 'controller', 'bootstrap', 'providers', 'console'] as const;
export type OwnComponent = (typeof UPGRADE_ORDER)[number];

// As strict as semver, which compares them.
const NUMBER = '(0|[1-9]\\d{0,8})';
const LABEL = `(${NUMBER}|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)`;

/** It is the tag of the image too, and a tag cannot hold a plus sign. */
export const butlerVersion = matching(
  new RegExp(`^${NUMBER}\\.${NUMBER}\\.${NUMBER}(-${LABEL}(\\.${LABEL}){0,3})?$`),
  'quote it and give one exact version with no v, as in "0.1.0"',
);

const minor = matching(/^1\.(0|[1-9]\d*)$/, 'quote it and give two parts, as in "1.34"');
const minors = object({
  min: required(minor, 'The oldest minor version.'),
  max: required(minor, 'The newest minor version.'),
});

export const releaseManifest = object({
  format: required(f.integer(1, RELEASE_FORMAT), 'The version of this layout.'),
  version: required(butlerVersion, "Butler's version, and the tag of its image."),
  kubernetes: requiredSection('The Kubernetes versions that it supports.', {
    management: required(minors, 'For the management cluster.'),
    tenants: required(minors, 'For tenant clusters.'),
  }),
  components: required(z.record(f.dnsLabel, f.chartVersion), 'The version of each chart and Cluster API provider.'),
  crds: optional(list(f.freeform), "Whole CustomResourceDefinitions. Default, for each kind left out: this tool's."),
});
export type ReleaseManifest = z.output<typeof releaseManifest>;
