import { rotateKeyFrom, ROTATION_DETAILS, rotationFlags } from '../base/rotate-key-command.js';
import { requireTeam, secrets, teamOption } from '../base/secret-command.js';

export const commands = [
  secrets.change('rotate-key', {
    description: "Propose the next step of encrypting a team's Secrets to a new age key",
    details: `${ROTATION_DETAILS} Both take a platform admin.`,
    examples: [['With the public half of a key from age-keygen', '$0 secret rotate-key --team payments --age age1…']],
    flags: () => ({ ...rotationFlags(), namespace: teamOption() }),
    operation: (flags) => rotateKeyFrom(flags, requireTeam(flags)),
  }),
];
