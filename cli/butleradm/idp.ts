import { Option } from 'clipanion';
import { kinds } from '../../crds/kinds.js';
import { findResource } from '../../gitops/operations/find.js';
import {
  deleteIdentityProvider,
  saveIdentityProvider,
  saveIdentityProviderFile,
} from '../../gitops/operations/identity-providers.js';
import type { Operation } from '../../gitops/operations/operation.js';
import { UsageMistake } from '../../lib/errors.js';
import { readAuthority } from '../../lib/node/private-file.js';
import { nameArgument, ResourceCommands, type Given } from '../base/resource-commands.js';
import { readSourceFiles } from '../input/files.js';
import { asList, editsOf, requireSome, textOption } from '../input/spec-flags.js';

const idps = new ResourceCommands('idp', 'Identity providers');

/** For the required fields that an update leaves as they are. */
const UNCHANGED = { type: 'oidc', oidc: { issuer: 'https://example.com', clientID: 'unchanged' } };

const idpFlags = () => ({
  name: Option.String({ required: false }),
  file: textOption('-f,--from-file', 'An IdentityProvider, or - for standard input'),
  displayName: textOption('--display-name', 'Its name for people'),
  issuer: textOption('--issuer-url', "The issuer's URL"),
  clientId: textOption('--client-id', 'The client that tokens are issued to'),
  caFile: textOption('--ca-file', "The private authority that signed the issuer's certificate"),
  scopes: Option.Array('--scopes', { description: 'Scopes to ask for' }),
  emailClaim: textOption('--email-claim', 'The claim that names the user'),
  groupsClaim: textOption('--groups-claim', 'The claim that lists their groups'),
  primary: Option.Boolean('--primary', {
    description: 'Make it the one that API servers trust; with --no-primary they never do',
  }),
});

async function save(verb: 'create' | 'update', flags: Given<ReturnType<typeof idpFlags>>): Promise<Operation> {
  const { name, file } = flags;
  if (file === undefined && name === undefined) throw new UsageMistake('give a name, or --from-file');
  const isComplete = verb === 'create' && file === undefined;
  const edits = editsOf(
    kinds.IdentityProvider.spec,
    [
      ['--display-name', 'displayName', flags.displayName],
      ['--primary', 'primary', flags.primary],
      ['--issuer-url', 'oidc.issuer', flags.issuer],
      ['--client-id', 'oidc.clientID', flags.clientId],
      ['--ca-file', 'oidc.caBundle', await readAuthority(flags.context.cwd, flags.caFile, '--ca-file')],
      ['--scopes', 'oidc.scopes', asList(flags.scopes)],
      ['--email-claim', 'oidc.emailClaim', flags.emailClaim],
      ['--groups-claim', 'oidc.groupsClaim', flags.groupsClaim],
    ],
    isComplete ? { type: 'oidc', oidc: {} } : UNCHANGED,
  );
  if (file === undefined) return saveIdentityProvider(verb, name ?? '', requireSome(edits));
  if (edits.length > 0) throw new UsageMistake('--from-file gives every field, so leave out the flags that set one');
  return saveIdentityProviderFile(verb, name, await readSourceFiles([file], flags.context));
}

export const commands = [
  idps.list({
    description: 'List the identity providers',
    examples: [['As data', '$0 idp list -o json']],
    items: ({ fleet }) =>
      fleet.resources.all('IdentityProvider').map(({ metadata, spec }) => ({ name: metadata.name, ...spec })),
    columns: {
      NAME: ({ name }) => name,
      'DISPLAY NAME': ({ displayName }) => displayName,
      ISSUER: ({ oidc }) => oidc.issuer,
      CLIENT: ({ oidc }) => oidc.clientID,
    },
    whenEmpty: 'No identity providers. Propose one with `butleradm idp create`.',
  }),
  idps.get({
    description: 'Print an IdentityProvider',
    examples: [['To edit it', '$0 idp get staff > staff.yaml']],
    flags: nameArgument,
    find: ({ fleet }, { name }) => findResource(fleet, 'IdentityProvider', name),
  }),
  idps.change('create', {
    description: 'Propose a new identity provider',
    examples: [
      ['From flags', '$0 idp create staff --issuer-url https://id.example.com --client-id butler'],
      ['From a file', '$0 idp create staff --from-file staff.yaml'],
    ],
    flags: idpFlags,
    operation: (flags) => save('create', flags),
  }),
  idps.change('update', {
    description: 'Propose a change to an identity provider',
    examples: [['See first what it does to clusters', '$0 idp update staff --groups-claim roles --dry-run']],
    flags: idpFlags,
    operation: (flags) => save('update', flags),
  }),
  idps.change('delete', {
    description: 'Propose removing an identity provider that no team or user names',
    examples: [['Remove staff', '$0 idp delete staff']],
    flags: nameArgument,
    operation: ({ name }) => deleteIdentityProvider(name),
  }),
];
