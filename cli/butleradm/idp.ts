import { Option } from 'clipanion';
import { kinds, type SpecOf } from '../../crds/kinds.js';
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
import {
  asList,
  booleanFlag,
  editsOf,
  inputsOf,
  listFlag,
  optionsOf,
  requireSome,
  textFlag,
  type FieldFlags,
} from '../input/spec-flags.js';

const idps = new ResourceCommands('idp', 'Identity providers');

/** For the required fields that an update leaves as they are. */
const UNCHANGED = { type: 'oidc', oidc: { issuer: 'https://example.com', clientID: 'unchanged' } };

const FIELDS = {
  displayName: textFlag('--display-name', 'Its name for people'),
  primary: booleanFlag('--primary', 'Make it the one that API servers trust; with --no-primary they never do'),
  'oidc.issuer': textFlag('--issuer-url', "The issuer's URL"),
  'oidc.clientID': textFlag('--client-id', 'The client that tokens are issued to'),
  'oidc.caBundle': textFlag('--ca-file', "The private authority that signed the issuer's certificate"),
  'oidc.scopes': listFlag('--scopes', 'Scopes to ask for', asList),
  'oidc.emailClaim': textFlag('--email-claim', 'The claim that names the user'),
  'oidc.groupsClaim': textFlag('--groups-claim', 'The claim that lists their groups'),
} satisfies FieldFlags<SpecOf<'IdentityProvider'>>;

const idpFlags = () => ({
  name: Option.String({ required: false }),
  file: Option.String('-f,--from-file', { description: 'An IdentityProvider, or - for standard input' }),
  ...optionsOf(FIELDS),
});

async function save(verb: 'create' | 'update', flags: Given<ReturnType<typeof idpFlags>>): Promise<Operation> {
  const { name, file } = flags;
  if (file === undefined && name === undefined) throw new UsageMistake('give a name, or --from-file');
  const isComplete = verb === 'create' && file === undefined;
  const authority = await readAuthority(flags.context.cwd, flags['oidc.caBundle'], '--ca-file');
  const inputs = inputsOf(FIELDS, { ...flags, 'oidc.caBundle': authority });
  const edits = editsOf(kinds.IdentityProvider.spec, inputs, isComplete ? { type: 'oidc', oidc: {} } : UNCHANGED);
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
