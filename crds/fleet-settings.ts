// butler.yaml
import type * as z from 'zod';
import * as f from './fields.js';
import { object, oneOf, optional, required, section, text } from './fields.js';

/** The newest layout of a fleet repository that this version reads. */
export const FORMAT_VERSION = 1;

export const FORGE_TYPES = ['git', 'github', 'gitlab', 'gitea'] as const;
export const ENGINE_TYPES = ['flux', 'argocd'] as const;
export type ForgeType = (typeof FORGE_TYPES)[number];
export type EngineType = (typeof ENGINE_TYPES)[number];

/** Never a bare package name: on the public registry, anybody could own it. */
export const toolSource = f.matching(
  /^(?!-|npm:[^@])\S*[/:]\S*$/,
  'write a Git or tarball URL, or a package in a scope of your own, such as git+https://HOST/butler.git#v{version}',
);

export const cronSchedule = f.matching(
  /^[\w*/,-]+( [\w*/,-]+){4}$/,
  'quote five fields as cron takes them, as in "*/15 * * * *"',
);

export const runnerLabel = f.matching(/^\w[\w.:/ -]*$/, "write a runner's label, such as self-hosted");

export const fleetSettings = object({
  name: required(f.dnsLabel, "The fleet's name, which scopes its branches."),
  format: required(f.integer(1), 'The version of the repository layout.'),
  tool: section('The tool that the fleet is pinned to.', {
    version: required(f.chartVersion, 'The Butler version that wrote rendered/.'),
    source: optional(toolSource, 'What `npm install` takes to get it, with {version} standing for the version.'),
  }),
  forge: required(oneOf(...FORGE_TYPES), 'Where pull requests are opened.'),
  forgeApiUrl: optional(f.httpUrl, "The forge's API root, where it does not follow from the remote's URL."),
  engine: required(oneOf(...ENGINE_TYPES), 'What applies rendered/ to the management cluster.'),
  baseBranch: required(
    f.matching(/^(?!.*(\.\.|\/\/))\w([\w./-]*\w)?$/, 'write a branch name, such as main'),
    'The branch that the engine follows.',
  ),
  repositoryUrl: optional(text, 'The clone URL, for an engine whose sync objects name it.'),
  path: optional(
    f.matching(/^(?!(.*\/)?\.\.?(\/|$))[^/\\]+(\/[^/\\]+)*$/, 'write a folder such as fleets/prod'),
    "The fleet's folder in the repository. Default: its root.",
  ),
  runnerLabels: optional(
    f.list(runnerLabel).min(1),
    "The labels, or on GitLab the tags, of the runner for the fleet's jobs. Default: ubuntu-latest, and no tag.",
  ),
  rolloutSchedule: optional(
    cronSchedule,
    'When the job that `butleradm repo sync` writes moves rollouts on. Default: no job.',
  ),
  acceptedText: optional(
    f.list(text),
    'Text and settings that an earlier release accepted and this one would refuse, by place and digest. `butleradm upgrade` writes it.',
  ),
});
export type FleetSettings = z.output<typeof fleetSettings>;

/** What a fleet without a butler.yaml, or a butler.yaml without these lines, means. */
export const DEFAULT_SETTINGS: FleetSettings = {
  name: 'fleet',
  format: FORMAT_VERSION,
  forge: 'git',
  engine: 'flux',
  baseBranch: 'main',
};
