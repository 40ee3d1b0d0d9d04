// A form becomes the operation that the same flags of `butlerctl` become.
import * as f from '../../../crds/fields.js';
import { revertChange } from '../../../gitops/history/revert.js';
import { SourceFile } from '../../../gitops/intent/source-file.js';
import { valuesIn } from '../../../gitops/intent/values.js';
import { grantAccess, revokeAccess } from '../../../gitops/operations/access.js';
import { disableAddon, enableAddon } from '../../../gitops/operations/addons.js';
import { deleteCluster } from '../../../gitops/operations/delete-cluster.js';
import { restartPool, setPaused } from '../../../gitops/operations/interventions.js';
import type { Operation } from '../../../gitops/operations/operation.js';
import { removePool } from '../../../gitops/operations/pools.js';
import { addMember, removeMember, setMemberRole } from '../../../gitops/operations/teams.js';
import { upgradeCluster } from '../../../gitops/operations/upgrade.js';
import { steer } from '../../../gitops/rollout/rollout.js';
import { isMapping, type Mapping } from '../../../lib/data.js';
import { replaceLiveMachine } from '../../../management/live/replace-machine.js';
import type { Change, ChangeOf, Diagnostic } from '../../api.js';
import { change } from '../../change.js';
import type { Context } from '../context.js';
import { HttpError } from '../failure.js';
import { Form } from './form.js';
import { create, newPool, scale } from './pools.js';

export function readChange(body: unknown): Change {
  const { data, error } = change.safeParse(body);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => `${path.join('.') || 'the body'}: ${message}`);
  throw new HttpError(400, `this is not a change: ${faults.slice(0, 5).join('; ')}`, 'reload the page');
}

function valuesOf(text: string, form: Form): Mapping | undefined {
  const file = new SourceFile('values.yaml', Buffer.from(text), { isValuesFile: true });
  const { syntaxError: fault } = file;
  if (fault) form.refuse('values', `line ${fault.line} of the values: ${fault.message}`, fault.help);
  else if (file.documents.every((each) => each === null || isMapping(each))) return valuesIn([file]);
  else form.refuse('values', 'these are not Helm values', 'write a mapping of keys and values');
  return undefined;
}

const nameIn = ({ kind, who }: { kind: string; who: string }, form: Form): string =>
  form.read(kind === 'user' ? f.email : f.text, [['who', '', who]]);

function ofMember(wanted: ChangeOf<'add-member' | 'change-member' | 'remove-member'>, form: Form): Operation {
  const { namespace: team, kind, identityProvider } = wanted;
  const member = { team, list: `${kind}s`, name: nameIn(wanted, form), identityProvider, isExact: true } as const;
  if (wanted.action === 'remove-member') return removeMember(member);
  return (wanted.action === 'add-member' ? addMember : setMemberRole)(member, wanted.role);
}

function build(wanted: Change, form: Form, { store, live }: Context): Operation {
  if (!('name' in wanted)) return ofMember(wanted, form);
  const selector = { namespace: wanted.namespace, name: wanted.name };
  switch (wanted.action) {
    case 'create':
      return create(wanted, form);
    case 'scale':
      return scale(wanted, form);
    case 'add-pool':
      return newPool(wanted, form);
    case 'remove-pool':
      return removePool(selector, wanted.pool);
    case 'restart':
      return restartPool(selector, wanted.pool, new Date());
    case 'upgrade':
      return upgradeCluster(selector, form.read(f.version, [['version', '', wanted.version]]), wanted.image);
    case 'delete':
      return deleteCluster(selector);
    case 'pause':
    case 'resume':
      return setPaused(selector, wanted.action === 'pause');
    case 'replace-machine':
      return replaceLiveMachine(selector, wanted.machine, live.reach);
    case 'revert':
      return revertChange(store.workspace, wanted.commit);
    case 'enable-addon':
      return enableAddon(selector, wanted.addon, {
        version: wanted.version && form.read(f.chartVersion, [['version', '', wanted.version]]),
        values: valuesOf(wanted.values ?? '', form),
        resetsValues: wanted.resetsValues,
      });
    case 'disable-addon':
      return disableAddon(selector, wanted.addon);
    case 'grant': {
      const expiresAt = wanted.expiresAt && form.read(f.timestamp, [['expiresAt', '', wanted.expiresAt]]);
      return grantAccess(selector, { kind: wanted.kind, name: nameIn(wanted, form), role: wanted.role }, expiresAt);
    }
    case 'revoke':
      return revokeAccess(selector, { kind: wanted.kind, name: wanted.who });
    case 'steer-rollout':
      return steer(wanted.verb, selector);
  }
}

/** The operation may be run only if there are no faults. */
export function operationOf(wanted: Change, context: Context): { operation: Operation; faults: readonly Diagnostic[] } {
  const form = new Form();
  return { operation: build(wanted, form, context), faults: form.faults };
}
