import { getAt } from '../../lib/data.js';
import { identityOf } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import type { SourceFile } from '../intent/source-file.js';
import { findResource } from './find.js';
import type { Operation, Summary } from './operation.js';
import { saveFile, type SaveVerb } from './save-file.js';
import { addResource, editSpec, topicOfEdits, withEdits, type FieldEdit } from './spec-edits.js';
import { someOf } from '../../lib/text.js';

const KIND = 'IdentityProvider';

const summary = (verb: SaveVerb, name: string, ...more: string[]): Summary => ({
  title: `${verb === 'create' ? 'Add' : 'Update'} identity provider ${name}`,
  topic: [verb, 'idp', name, ...more],
});

export const saveIdentityProvider =
  (verb: SaveVerb, name: string, edits: readonly FieldEdit[]): Operation =>
  (context) => {
    // API servers trust one, so the mark moves in a single change.
    if (getAt(withEdits(edits), ['primary']) === true) {
      for (const other of context.fleet.resources.all(KIND))
        if (other.spec.primary && other.metadata.name !== name) editSpec(context, other, [[['primary'], undefined]]);
    }
    if (verb === 'create') {
      addResource(context, KIND, name, { type: 'oidc', ...withEdits(edits) });
      return summary(verb, name);
    }
    editSpec(context, findResource(context.fleet, KIND, name), edits);
    return summary(verb, name, topicOfEdits(edits));
  };

export const saveIdentityProviderFile =
  (verb: SaveVerb, wantedName: string | undefined, files: readonly SourceFile[]): Operation =>
  (context) =>
    summary(verb, saveFile(context, { kind: KIND, verb, files, wantedName, command: 'idp' }).metadata.name);

export const deleteIdentityProvider =
  (name: string): Operation =>
  ({ fleet, draft }) => {
    const provider = findResource(fleet, KIND, name);
    const { resources } = fleet;
    const users = [
      ...resources
        .all('Team')
        .filter(({ spec }) => spec.access?.groups?.some((each) => each.identityProvider === name)),
      ...resources.all('User').filter(({ spec }) => spec.ssoProvider === name),
    ];
    if (users.length > 0) {
      throw new ButlerError(
        `${KIND} ${name} is named by ${someOf(users.map(identityOf))}`,
        'remove those groups with `butleradm team remove-group`, and free those users with `butleradm user update --identity-provider none`',
      );
    }
    draft.remove(provider);
    return { title: `Remove identity provider ${name}`, topic: ['delete', 'idp', name] };
  };
