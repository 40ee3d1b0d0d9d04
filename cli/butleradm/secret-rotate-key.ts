import { Command } from 'clipanion';
import { RotateKeyCommand, ROTATION_DETAILS } from '../base/rotate-key-command.js';

class RotatePlatformKey extends RotateKeyCommand {
  static override paths = [['secret', 'rotate-key']];
  static override usage = Command.Usage({
    category: 'Secrets',
    description: "Propose the next step of encrypting the platform's Secrets to a new age key",
    details: ROTATION_DETAILS,
    examples: [['With the public half of a key from age-keygen', '$0 secret rotate-key --age age1…']],
  });

  protected team(): undefined {
    return undefined;
  }
}

export const commands = [RotatePlatformKey];
