import { rotateKeyFrom, ROTATION_DETAILS, rotationFlags } from '../base/rotate-key-command.js';
import { secrets } from '../base/secret-command.js';

export const commands = [
  secrets.change('rotate-key', {
    description: "Propose the next step of encrypting the platform's Secrets to a new age key",
    details: ROTATION_DETAILS,
    examples: [['With the public half of a key from age-keygen', '$0 secret rotate-key --age age1…']],
    flags: rotationFlags,
    operation: rotateKeyFrom,
  }),
];
