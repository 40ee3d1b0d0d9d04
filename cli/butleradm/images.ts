import { Command, Option } from 'clipanion';
import { ButlerError } from '../../lib/errors.js';
import { IntentViewCommand } from '../view-command.js';

export class Images extends IntentViewCommand {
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
    const [
      { listArtifacts },
      { requireValid },
      { version },
      { imageMirror },
      { fromFlags },
      { INSTALLERS },
      { printArtifacts },
    ] = await Promise.all([
      import('../../apps/images/list.js'),
      import('../../gitops/diagnostic.js'),
      import('../../crds/fields.js'),
      import('../../crds/butler-installation.js'),
      import('../flags.js'),
      import('../../management/install/installers.js'),
      import('../print/artifacts.js'),
    ]);
    const mirror = this.mirror === undefined ? undefined : fromFlags(imageMirror, [['--mirror', '', this.mirror]]);
    const kubernetesVersions = this.versions.map((each) => fromFlags(version, [['--kubernetes-version', '', each]]));
    const { fleet, diagnostics } = await this.loaded();
    requireValid(diagnostics, 'Nothing is listed, since the list would not be whole.');
    if (mirror && !fleet.installation) {
      throw new ButlerError(
        'a mirror is a setting of the ButlerInstallation, and this fleet has none',
        'declare one in fleet/platform/, or leave --mirror out',
      );
    }
    await printArtifacts(
      this.printer,
      listArtifacts(fleet, { engines: INSTALLERS, imageMirror: mirror, kubernetesVersions }),
    );
  }
}
