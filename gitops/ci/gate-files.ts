import { posix } from 'node:path';
import type { Fleet } from '../../apps/fleet.js';
import type { ForgeType } from '../../crds/fleet-settings.js';
import type { Snapshot } from '../layout.js';
import { ButlerError } from '../../lib/errors.js';
import type { ForgeCi } from './ci.js';
import { isOwnedElsewhere, ownersIn, withCodeOwners } from './code-owners.js';
import { giteaCi } from './gitea.js';
import { githubCi } from './github.js';
import { gitlabCi } from './gitlab.js';
import { INSTALLER, INSTALLER_FILE } from './steps.js';

const CI: Record<ForgeType, ForgeCi | undefined> = {
  git: undefined,
  github: githubCi,
  gitlab: gitlabCi,
  gitea: giteaCi,
};

export interface GateFiles {
  /** The files that are missing, differ or must go, by their path from the fleet. */
  readonly changes: ReadonlyMap<string, string | null>;
  /** Whether the gate can run without those changes. */
  readonly isInstalled: boolean;
  readonly checks: readonly string[];
  readonly retired: readonly string[];
  /** Of every fleet in the repository, once the changes are made. */
  readonly owners: readonly string[];
  /** Whether CODEOWNERS is among the changes. */
  readonly areOwnersBehind: boolean;
}

/** The CI files and CODEOWNERS that a fleet should have. `repository` is a snapshot of the repository's root. */
export async function gateFiles(fleet: Fleet, repository: Snapshot): Promise<GateFiles | undefined> {
  const { settings } = fleet.intent;
  const ci = CI[settings.forge];
  if (!ci) return undefined;
  const { path: prefix = '', name } = settings;
  const pipeline = await ci.pipeline(settings, repository, !!fleet.config.autoApproval);
  const toRun = new Map([...pipeline.files, [posix.join(prefix, INSTALLER_FILE), INSTALLER]]);
  const { obsolete = [] } = pipeline;
  const existing = await repository.read([...toRun.keys(), ...obsolete, ...ci.owners.searched]);

  const ownersFile = ci.owners.searched.find((path) => existing.has(path)) ?? ci.owners.home;
  const owned = existing.get(ownersFile)?.toString() ?? '';
  // Any workflow can report a status, so the whole folder needs owners. In a shared repository it may have them already.
  const folder = pipeline.folder && `${pipeline.folder}/`;
  const takesFolder = folder && !(prefix && isOwnedElsewhere(owned, name, ci.owners, folder));
  const codeOwners = withCodeOwners(owned, fleet, ci.owners, takesFolder ? [folder] : [...pipeline.files.keys()]);
  if (Buffer.byteLength(codeOwners) > (ci.owners.mostBytes ?? Infinity))
    throw new ButlerError(
      `${ownersFile} would be larger than the forge reads, so that no change would need an owner's approval`,
      'give teams fewer admins and operators with a forgeLogin, or move some teams to a fleet in another repository',
    );

  const wanted = [...toRun, [ownersFile, codeOwners] as const];
  const differing = [...wanted, ...obsolete.map((path) => [path, null] as const)].filter(
    ([path, text]) => (existing.get(path)?.toString() ?? null) !== text,
  );
  return {
    changes: new Map(differing.map(([path, text]) => [posix.relative(`/${prefix}`, `/${path}`), text])),
    isInstalled: [...toRun.keys()].every((path) => existing.has(path)),
    checks: ci.checks(name),
    retired: ci.retired?.(name) ?? [],
    owners: ownersIn(codeOwners),
    areOwnersBehind: codeOwners !== owned,
  };
}
