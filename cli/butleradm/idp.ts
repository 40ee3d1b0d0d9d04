import { Command, Option } from 'clipanion';
import { kinds } from '../../crds/kinds.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { ChangeCommand } from '../change-command.js';
import { UsageMistake } from '../command.js';
import { asList, editsOf, requireSome, textOption } from '../spec-flags.js';
import { GetResourceCommand, IntentViewCommand } from '../view-command.js';
import { IdpTest, IdpValidate } from './idp-check.js';

const category = 'Identity providers';

/** For the required fields that an update leaves as they are. */
const UNCHANGED = { type: 'oidc', oidc: { issuer: 'https://example.com', clientID: 'unchanged' } };

class IdpList extends IntentViewCommand {
  static override paths = [
    ['idp', 'list'],
    ['idp', 'ls'],
  ];
  static override usage = Command.Usage({
    category,
    description: 'List the identity providers',
    examples: [['As data', '$0 idp list -o json']],
  });

  protected async run(): Promise<void> {
    const { resources } = await this.fleet();
    const providers = resources.all('IdentityProvider').map(({ metadata, spec }) => ({ name: metadata.name, ...spec }));
    await this.printer.list(
      providers,
      {
        NAME: ({ name }) => name,
        'DISPLAY NAME': ({ displayName }) => displayName,
        ISSUER: ({ oidc }) => oidc.issuer,
        CLIENT: ({ oidc }) => oidc.clientID,
      },
      'No identity providers. Propose one with `butleradm idp create`.',
    );
  }
}

class IdpGet extends GetResourceCommand {
  static override paths = [['idp', 'get']];
  static override usage = Command.Usage({
    category,
    description: 'Print an IdentityProvider',
    examples: [['To edit it', '$0 idp get staff > staff.yaml']],
  });
  protected readonly kind = 'IdentityProvider';
}

abstract class SaveIdpCommand extends ChangeCommand {
  name = Option.String({ required: false });
  file = textOption('-f,--from-file', 'An IdentityProvider, or - for standard input');
  displayName = textOption('--display-name', 'Its name for people');
  issuer = textOption('--issuer-url', "The issuer's URL");
  clientId = textOption('--client-id', 'The client that tokens are issued to');
  caFile = textOption('--ca-file', "The private authority that signed the issuer's certificate");
  scopes = Option.Array('--scopes', { description: 'Scopes to ask for' });
  emailClaim = textOption('--email-claim', 'The claim that names the user');
  groupsClaim = textOption('--groups-claim', 'The claim that lists their groups');
  primary = Option.Boolean('--primary', {
    description: 'Make it the one that API servers trust; with --no-primary they never do',
  });
  protected abstract readonly verb: 'create' | 'update';

  protected async operation(): Promise<Operation> {
    const { verb, name, file } = this;
    if (file === undefined && name === undefined) throw new UsageMistake('give a name, or --from-file');
    const isComplete = verb === 'create' && file === undefined;
    const { readAuthority } = await import('../../lib/node/private-file.js');
    const edits = editsOf(
      kinds.IdentityProvider.spec,
      [
        ['--display-name', 'displayName', this.displayName],
        ['--primary', 'primary', this.primary],
        ['--issuer-url', 'oidc.issuer', this.issuer],
        ['--client-id', 'oidc.clientID', this.clientId],
        ['--ca-file', 'oidc.caBundle', await readAuthority(this.context.cwd, this.caFile, '--ca-file')],
        ['--scopes', 'oidc.scopes', asList(this.scopes)],
        ['--email-claim', 'oidc.emailClaim', this.emailClaim],
        ['--groups-claim', 'oidc.groupsClaim', this.groupsClaim],
      ],
      isComplete ? { type: 'oidc', oidc: {} } : UNCHANGED,
    );
    const { saveIdentityProvider, saveIdentityProviderFile } =
      await import('../../gitops/operations/identity-providers.js');
    if (file === undefined) return saveIdentityProvider(verb, name ?? '', requireSome(edits));
    if (edits.length > 0) throw new UsageMistake('--from-file gives every field, so leave out the flags that set one');
    const { readSourceFiles } = await import('../input.js');
    return saveIdentityProviderFile(verb, name, await readSourceFiles([file], this.context));
  }
}

class IdpCreate extends SaveIdpCommand {
  static override paths = [['idp', 'create']];
  static override usage = Command.Usage({
    category,
    description: 'Propose a new identity provider',
    examples: [
      ['From flags', '$0 idp create staff --issuer-url https://id.example.com --client-id butler'],
      ['From a file', '$0 idp create staff --from-file staff.yaml'],
    ],
  });
  protected readonly verb = 'create';
}

class IdpUpdate extends SaveIdpCommand {
  static override paths = [['idp', 'update']];
  static override usage = Command.Usage({
    category,
    description: 'Propose a change to an identity provider',
    examples: [['See first what it does to clusters', '$0 idp update staff --groups-claim roles --dry-run']],
  });
  protected readonly verb = 'update';
}

class IdpDelete extends ChangeCommand {
  static override paths = [['idp', 'delete']];
  static override usage = Command.Usage({
    category,
    description: 'Propose removing an identity provider that no team or user names',
    examples: [['Remove staff', '$0 idp delete staff']],
  });
  name = Option.String();

  protected async operation(): Promise<Operation> {
    return (await import('../../gitops/operations/identity-providers.js')).deleteIdentityProvider(this.name);
  }
}

export const idpCommands = [IdpList, IdpGet, IdpCreate, IdpUpdate, IdpDelete, IdpTest, IdpValidate];
