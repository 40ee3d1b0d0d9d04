import { Command, Option } from 'clipanion';
import { listArtifacts } from '../../apps/images/list.js';
import { imageMirror } from '../../crds/butler-installation.js';
import { version } from '../../crds/fields.js';
import { requireValid } from '../../gitops/diagnostic.js';
import { ButlerError } from '../../lib/errors.js';
import { INSTALLERS } from '../../management/install/installers.js';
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
    const { fleet, diagnostics } = await this.loaded();
    requireValid(diagnostics, 'Nothing is listed, since the list would not be whole.');
    if (mirror && !fleet.installation) {
      throw new ButlerError(
        'a mirror is a setting of the ButlerInstallation, and this fleet has none',
        'declare one in fleet/platform/, or leave --mirror out',
      );
    }
    printArtifacts(
      this.printer,
      listArtifacts(fleet, { engines: INSTALLERS, imageMirror: mirror, kubernetesVersions }),
    );
  }
}

export const commands = [Images];
