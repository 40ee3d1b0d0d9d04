// The forms that give somebody a role: in one cluster, or in a team.
import { NativeSelect, TextInput } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import type { ClusterDetail, Member, Role } from '../../api.js';
import { PageHeader } from '../ui/layout.js';
import { ChangeForm, ClusterForm } from './change-form.js';
import { useProposing, type Proposing } from './use-proposing.js';

interface Holder {
  readonly kind: Member['kind'];
  readonly who: string;
  readonly role: Role;
}

const ROLES: readonly Role[] = ['viewer', 'operator', 'admin'];

/** The one whom the link that led here names. */
export function useNamedHolder(): Holder {
  const [params] = useSearchParams();
  const role = ROLES.find((each) => each === params.get('role')) ?? 'viewer';
  return { kind: params.get('kind') === 'group' ? 'group' : 'user', who: params.get('who') ?? '', role };
}

interface HolderFieldsProps {
  readonly holder: Holder;
  readonly isNamed: boolean;
  readonly proposing: Proposing;
  readonly onChange: (edits: Partial<Holder>) => void;
}

function HolderFields({ holder: { kind, who, role }, isNamed, proposing, onChange }: HolderFieldsProps): ReactNode {
  return (
    <>
      {!isNamed && (
        <NativeSelect
          label="Kind"
          data={['user', 'group']}
          value={kind}

          onChange={({ target }) => onChange({ kind: target.value as Holder['kind'] })}
        />
      )}
      <TextInput
        label={kind === 'user' ? 'Email' : 'Group'}
        description="As the identity provider spells it."
        autoComplete="off"
        value={who}
        readOnly={isNamed}
        error={proposing.isFaulty('who')}
        onChange={({ target }) => onChange({ who: target.value.trimStart() })}
      />
      <NativeSelect
        label="Role"
        data={ROLES}
        value={role}
        onChange={({ target }) => onChange({ role: target.value as Role })}
      />
    </>
  );
}

const HOURS = { 'An hour': 1, '8 hours': 8, 'A day': 24, 'A week': 7 * 24, '30 days': 30 * 24 };
const FOR_GOOD = 'Until it is revoked';

export function GrantForm({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const { namespace, name, access } = cluster;
  const named = useNamedHolder();
  const [holder, edit] = useSetState(named);
  // Changing the role of a grant must not make it last for ever.
  const present = access.find(
    (each) => each.source === 'grant' && each.name === named.who && each.role === named.role,
  )?.expiresAt;
  const kept = present && `Until ${new Date(present).toLocaleString()}`;
  const [{ choice, expiresAt }, setEnd] = useState({ choice: kept ?? FOR_GOOD, expiresAt: present });
  const who = holder.who.trim();
  const proposing = useProposing(who ? { action: 'grant', namespace, name, ...holder, who, expiresAt } : undefined);
  function choose(next: string): void {
    const hours = HOURS[next as keyof typeof HOURS] as number | undefined;
    const end = hours && new Date(Date.now() + hours * 3600_000).toISOString().replace(/\.\d+/, '');
    setEnd({ choice: next, expiresAt: end || (next === kept ? present : undefined) });
  }
  return (
    <ClusterForm cluster={cluster} title={`Grant access to ${name}`} proposing={proposing} hint="Say who gets it.">
      <HolderFields holder={holder} isNamed={!!named.who} proposing={proposing} onChange={edit} />
      <NativeSelect
        label="It lasts"
        data={[...(kept ? [kept] : []), FOR_GOOD, ...Object.keys(HOURS)]}
        value={choice}
        onChange={({ target }) => choose(target.value)}
      />
    </ClusterForm>
  );
}

const MEMBER_TITLES = {
  'add-member': 'Add a member',
  'change-member': 'Change a role',
  'remove-member': 'Remove a member',
};

export function MemberForm({ team, action }: { team: string; action: keyof typeof MEMBER_TITLES }): ReactNode {
  const [holder, edit] = useSetState(useNamedHolder());
  const [provider, setProvider] = useState(useSearchParams()[0].get('identityProvider') ?? '');
  const identityProvider = (holder.kind === 'group' && provider.trim()) || undefined;
  const member = { namespace: team, kind: holder.kind, who: holder.who.trim(), identityProvider };
  const change = action === 'remove-member' ? { action, ...member } : { action, ...member, role: holder.role };
  const proposing = useProposing(member.who ? change : undefined);
  return (
    <>
      <PageHeader
        title={MEMBER_TITLES[action]}
        trail={[
          ['Teams', '/teams'],
          [team, `/teams/${team}`],
        ]}
      />
      <ChangeForm proposing={proposing} hint="Say who joins.">
        {action === 'remove-member' ? (
          <p className="prose">{member.who} loses their role in the team and its clusters. Their grants stay.</p>
        ) : (
          <HolderFields holder={holder} isNamed={action === 'change-member'} proposing={proposing} onChange={edit} />
        )}
        {action === 'add-member' && holder.kind === 'group' && (
          <TextInput
            label="Identity provider"
            description="Where the group comes from. Leave it empty for any."
            value={provider}
            onChange={({ target }) => setProvider(target.value)}
          />
        )}
      </ChangeForm>
    </>
  );
}
