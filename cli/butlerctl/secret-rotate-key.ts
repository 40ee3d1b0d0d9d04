import { Command } from 'clipanion';
import { RotateKeyCommand, ROTATION_DETAILS } from '../base/rotate-key-command.js';
import { requireTeam, teamOption } from '../base/secret-command.js';

class RotateTeamKey extends RotateKeyCommand {
  static override paths = [['secret', 'rotate-key']];
  static override usage = Command.Usage({
    category: 'Secrets',
    description: "Propose the next step of encrypting a team's Secrets to a new age key",
    details: `${ROTATION_DETAILS} Both take a platform admin.`,
    examples: [['With the public half of a key from age-keygen', '$0 secret rotate-key --team payments --age age1…']],
  });
  namespace = teamOption();

  protected team(): string {
    return requireTeam(this);
  }
}

export const commands = [RotateTeamKey];
