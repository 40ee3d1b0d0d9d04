import { Option } from 'clipanion';
import * as t from 'typanion';
import type { InstallInputs } from '../../management/install/plan.js';
import { readSecretText, requireOneStandardInput } from '../input/files.js';
import { FleetCommand } from './fleet-command.js';

/** Has the flags of every command that ends in an installed engine. */
export abstract class InstallingCommand extends FleetCommand {
  gitUrl = Option.String('--git-url', { description: "The URL that the cluster clones. Default: the fleet's remote" });
  gitTokenFile = Option.String('--git-token-file', {
    description: 'A token that may read the repository over HTTPS, or - for standard input',
  });
  gitUsername = Option.String('--git-username', { description: 'The name that goes with the token. Default: git' });
  gitCaFile = Option.String('--git-ca-file', {
    description: "The Git server's certificate authority, if it is private",
  });
  sshKeyFile = Option.String('--ssh-key-file', { description: 'A private key that may read the repository over SSH' });
  knownHostsFile = Option.String('--known-hosts-file', { description: "The Git server's SSH host keys" });
  ageKeyFiles = Option.Array('--age-key-file', [], {
    description: "An age private key, the platform's or a team's. Repeat it for each",
  });
  engineManifests = Option.String('--engine-manifests', {
    description:
      "A file, or an https:// or oci:// URL, with the engine's install.yaml. Default: the mirror's, or GitHub's",
  });
  engineSha256 = Option.String('--engine-sha256', {
    description: "The SHA-256 that the engine's install.yaml must have. Default: the one that this release pins",
    validator: t.cascade(t.isString(), t.matchesRegExp(/^[0-9a-fA-F]{64}$/)),
  });

  protected async installInputs(): Promise<InstallInputs> {
    const { gitTokenFile, gitCaFile, sshKeyFile, knownHostsFile, ageKeyFiles } = this;
    requireOneStandardInput([gitTokenFile, gitCaFile, sshKeyFile, knownHostsFile, ...ageKeyFiles]);
    const read = (flag: string, path: string): Promise<string> => readSecretText(flag, path, this.context);
    const given = async (flag: string, path?: string): Promise<string | undefined> =>
      path === undefined ? undefined : read(flag, path);
    return {
      gitUrl: this.gitUrl,
      username: this.gitUsername,
      engineManifests: this.engineManifests,
      engineSha256: this.engineSha256,
      token: await given('--git-token-file', gitTokenFile),
      ca: await given('--git-ca-file', gitCaFile),
      sshKey: await given('--ssh-key-file', sshKeyFile),
      knownHosts: await given('--known-hosts-file', knownHostsFile),
      ageKeys: await Promise.all(ageKeyFiles.map((path) => read('--age-key-file', path))),
    };
  }
}
