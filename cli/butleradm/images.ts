import { Command, Option } from 'clipanion';
import { imageMirror } from '../../crds/butler-installation.js';
import { version } from '../../crds/fields.js';
import { artifactsOf } from '../../management/artifacts.js';
import { IntentViewCommand } from '../base/view-command.js';
import { fromFlag } from '../input/flags.js';
import { printArtifacts } from '../print/artifacts.js';

class Images extends IntentViewCommand {
  static override paths = [['images']];
  static override usage = Command.Usage({
    category: 'The platform',
    description: 'List every image, chart and manifest that the fleet needs',
    examples: [
      ['As a table', '$0 images'],
      ['To fill a mirror before it is set', '$0 images --mirror mirror.example.com -o json'],
      ['To fill it before an upgrade', '$0 images --kubernetes-version v1.35.0 -o json'],
    ],
  });
  mirror = Option.String('--mirror', {
    description: "Give the names in this registry. Default: the installation's imageMirror",
  });
  versions = Option.Array('--kubernetes-version', [], {
    description: 'Add what the clusters would need at this version. Repeatable',
  });

  protected async run(): Promise<void> {
    const mirror = this.mirror === undefined ? undefined : fromFlag(imageMirror, '--mirror', this.mirror);
    const kubernetesVersions = this.versions.map((each) => fromFlag(version, '--kubernetes-version', each));
    printArtifacts(this.printer, artifactsOf((await this.view()).loaded, mirror, kubernetesVersions));
  }
}

export const commands = [Images];
