// Whose age key decrypts what. Ciphertext can be copied, so no key serves two owners.
import type { LooseManifest } from '../../constructs/manifest.js';
import type { Resource } from '../../crds/kinds.js';
import type { Problem } from '../../lib/problem.js';
import type { Platform } from '../fleet.js';
import type { Report } from '../intent.js';
import { otherKeysOf, recipientsOf } from './sops-file.js';

export const RECIPIENTS = ['spec', 'secrets', 'ageRecipients'];

export interface KeyOwner {
  /** Absent for the platform. */
  readonly team?: string;
  /** `the platform` or `team web` */
  readonly title: string;
  /** Where its recipients are recorded. A fleet need not have a ButlerConfig. */
  readonly resource?: Resource<'Team' | 'ButlerConfig'>;
  readonly recipients: readonly string[];
}

/** A Secret in a team's namespace is the team's, wherever its file is. All others are the platform's. */
export function ownerOf({ resources }: Platform, namespace = ''): KeyOwner {
  const team = resources.get('Team', namespace);
  const resource = team ?? resources.get('ButlerConfig', 'butler');
  const recipients = resource?.spec.secrets?.ageRecipients ?? [];
  return { team: team && namespace, title: team ? `team ${namespace}` : 'the platform', resource, recipients };
}

/** The platform first. */
export const keyOwners = (platform: Platform): KeyOwner[] => [
  ownerOf(platform),
  ...platform.resources.all('Team').map(({ metadata }) => ownerOf(platform, metadata.name)),
];

/** Gives the owner of each recipient, and reports those that have two. */
export function claimRecipients(platform: Platform, report: Report): Map<string, KeyOwner> {
  const holders = new Map<string, KeyOwner>();
  for (const owner of keyOwners(platform)) {
    for (const [index, recipient] of owner.recipients.entries()) {
      const holder = holders.get(recipient) ?? owner;
      holders.set(recipient, holder);
      if (holder === owner || !owner.resource) continue;
      report(owner.resource, {
        path: [...RECIPIENTS, index],
        message: `${owner.title} cannot share the age key ${recipient} with ${holder.title}`,
        help: 'make a key for the team with `age-keygen`',
      });
    }
  }
  return holders;
}

export function* recipientProblems(
  secret: LooseManifest,
  { team, title, recipients }: KeyOwner,
  holders: ReadonlyMap<string, KeyOwner>,
): Generator<Problem> {
  const path = ['sops', 'age'];
  const help = `set it again with \`${team ? 'butlerctl' : 'butleradm'} secret set\``;
  const used = recipientsOf(secret);
  const foreign = used.map((each) => holders.get(each)).find((holder) => holder && holder.team !== team);
  if (foreign) {
    yield { path, message: `a Secret of ${title} cannot be encrypted to the key of ${foreign.title}`, help };
  } else if (recipients.length === 0) {
    const where = team ? `Team ${team}` : 'the ButlerConfig';
    yield { path, message: `${title} has no age recipient`, help: `add ${RECIPIENTS.join('.')} to ${where}` };
  } else if (!recipients.some((each) => used.includes(each))) {
    yield { path, message: `the Secret is not encrypted to any age recipient of ${title}`, help };
  } else if (new Set([...used, ...recipients]).size > Math.min(new Set(used).size, new Set(recipients).size)) {
    const message = `the age recipients of ${title} have changed since the Secret was encrypted`;
    yield { severity: 'warning', path, message, help: `${help}, or run its \`secret rotate-key\`` };
  }
  // Flux would try these with its own cloud identity, which is the platform's.
  for (const kind of team ? otherKeysOf(secret) : [])
    yield { path: ['sops', kind], message: `a team's Secret is encrypted with age alone, not ${kind}`, help };
}
