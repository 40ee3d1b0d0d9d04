import { describe, expect, it } from 'vitest';
import { SourceFile } from '../../../gitops/intent/source-file.js';
import { setConfig } from '../../../gitops/operations/config.js';
import {
  deleteIdentityProvider,
  saveIdentityProvider,
  saveIdentityProviderFile,
} from '../../../gitops/operations/identity-providers.js';
import {
  addMember,
  createTeam,
  deleteTeam,
  removeMember,
  setMemberRole,
  updateTeam,
} from '../../../gitops/operations/teams.js';
import { createUser, deleteUser, setUserDisabled, updateUser } from '../../../gitops/operations/users.js';
import { prepareChange } from '../../../gitops/proposals/prepare.js';
import { merged } from '../../support/change.js';
import { resource, toText } from '../../support/fleet.js';
import { clusterOf, data, edited, FLEET, MEMBERS, messagesOf, SHOP, TEAMS, web } from './support.js';

const staff = resource('IdentityProvider', 'staff', {
  type: 'oidc',
  oidc: { issuer: 'https://id.example.com', clientID: 'butler' },
});
const WITH_SRE = edited(FLEET, {
  'fleet/platform/staff.yaml': staff,
  [TEAMS]: [web({ access: { users: MEMBERS, groups: [{ name: 'sre', identityProvider: 'staff' }] } }), data()],
});

async function run(operation, files = FLEET, login = 'platform') {
  const change = await prepareChange(merged(files), operation, { author: { login } });
  const spec = (kind, name): any => change.after.fleet.resources.get(kind, name)?.spec;
  return { ...change, spec, refusals: messagesOf(change) };
}

const person = (name) => ({ team: 'web', list: 'users', name: `${name}@example.com` }) as const;
const sre = { team: 'web', list: 'groups', name: 'sre' } as const;

describe('teams', () => {
  it('get a namespace when they are created', async () => {
    const { files, refusals } = await run(createTeam('search', []));
    expect(refusals).toEqual([]);
    expect([...files.keys()]).toEqual(
      expect.arrayContaining(['fleet/platform/teams/search.yaml', 'rendered/namespaces/search/namespace.yaml']),
    );
  });

  it.each(['web', 'kube-system', '../../butler', 'Search'])('cannot be created as %s', async (name) => {
    await expect(run(createTeam(name, []))).rejects.toThrow(/already exists|metadata.name|Nothing was changed/);
  });

  it('lose the mapping with its last limit', async () => {
    const files = edited(FLEET, { [TEAMS]: [web({ resourceLimits: { maxClusters: 1 } }), data()] });
    const change = await run(updateTeam('web', [[['resourceLimits', 'maxClusters'], undefined]]), files);
    expect(change.files.get(TEAMS)?.toString()).toBe(toText(FLEET[TEAMS]));
  });

  it('cannot be deleted while they have a cluster or a tombstone', async () => {
    await expect(run(deleteTeam('web'))).rejects.toThrow('team web still has shop');
    const buried = edited(FLEET, { [SHOP]: clusterOf('shop', { state: 'Deleted' }) });
    await expect(run(deleteTeam('web'), buried)).rejects.toThrow('shop (tombstone)');
    const { spec, refusals } = await run(deleteTeam('data'));
    expect([spec('Team', 'data'), refusals]).toEqual([undefined, []]);
  });
});

describe('members', () => {
  it("are added by the team's admin, as viewers, with every other line kept", async () => {
    const text = `# Ours\n${toText(web())}---\n# Theirs\n${toText(data())}`;
    const { files, refusals } = await run(addMember(person('new')), edited(FLEET, { [TEAMS]: text }), 'admin');
    expect(refusals).toEqual([]);
    expect(files.get(TEAMS)?.toString()).toBe(
      text.replace('---', '      - name: new@example.com\n        role: viewer\n---'),
    );
  });

  it('are not added by an operator, who is told so before anything is proposed', async () => {
    expect((await run(addMember(person('new')), FLEET, 'operator')).refusals).toEqual([
      'operator, an operator of team web, may not change the members of Team web',
    ]);
  });

  it('are not added twice, nor given another role by accident', async () => {
    expect((await run(addMember(person('VIEWER')))).files.size).toBe(0);
    await expect(run(addMember(person('admin')))).rejects.toThrow('already in team web, as admin');
  });

  it('change role and leave, in every entry that names them', async () => {
    const twice = edited(FLEET, {
      [TEAMS]: web({ access: { users: [...MEMBERS, { name: 'Admin@example.com', role: 'admin' }] } }),
    });
    const roles = async (operation) =>
      (await run(operation, twice)).spec('Team', 'web').access.users.map(({ role }) => role);
    expect(await roles(setMemberRole(person('admin'), 'viewer'))).toEqual(['viewer', 'operator', 'viewer', 'viewer']);
    expect(await roles(removeMember(person('admin')))).toEqual(['operator', 'viewer']);
    await expect(run(removeMember(person('admn')))).rejects.toMatchObject({ help: 'did you mean admin@example.com?' });
  });

  it('may be groups, of a provider that exists', async () => {
    const groups = async (operation) => (await run(operation, WITH_SRE)).spec('Team', 'web').access.groups;
    expect(await groups(setMemberRole(sre, 'admin'))).toEqual([
      { name: 'sre', identityProvider: 'staff', role: 'admin' },
    ]);
    expect(await groups(removeMember(sre))).toBeUndefined();
    await expect(run(addMember({ ...sre, identityProvider: 'staff' }))).rejects.toThrow(
      'no IdentityProvider named staff',
    );
  });

  it('get a pull request each, even where a branch would spell them alike', async () => {
    const [a, b] = await Promise.all(['a.b', 'a_b'].map((name) => run(addMember(person(name)))));
    expect(a.topic.at(-1)).not.toBe(b.topic.at(-1));
  });
});

describe('users', () => {
  it('cannot share an address or a login', async () => {
    await expect(run(createUser('Admin@example.com', []))).rejects.toThrow('User admin already has the email');
    await expect(run(updateUser('viewer', [[['forgeLogin'], 'ADMIN']]))).rejects.toThrow('already has the forgeLogin');
  });

  it('are disabled and enabled by name, address or login', async () => {
    expect((await run(setUserDisabled('viewer@example.com', true))).spec('User', 'viewer').disabled).toBe(true);
    expect((await run(setUserDisabled('former', false))).spec('User', 'former')).not.toHaveProperty('disabled');
  });

  it('take their team roles and grants with them when deleted', async () => {
    const grant = resource('ClusterAccess', 'g', {
      clusterRef: { name: 'shop' },
      user: 'viewer@example.com',
      role: 'admin',
    });
    const { after, refusals } = await run(deleteUser('viewer'), edited(FLEET, { [SHOP]: [clusterOf('shop'), grant] }));
    expect(refusals).toEqual([]);
    const mentions = after.fleet.intent.resources.filter((each) => JSON.stringify(each).includes('viewer@example.com'));
    expect(mentions.map(({ kind }) => kind)).toEqual(['User']);
  });

  it('include a platform admin at all times', async () => {
    for (const operation of [deleteUser('platform'), setUserDisabled('platform', true)])
      expect((await run(operation)).refusals).toEqual([expect.stringContaining('no platform admin')]);
  });
});

describe('identity providers', () => {
  const file = (content) => [new SourceFile('idp.yaml', Buffer.from(toText(content)))];

  it('come from a file that holds just that one', async () => {
    expect(
      (await run(saveIdentityProviderFile('create', 'staff', file(staff)))).spec('IdentityProvider', 'staff'),
    ).toEqual(staff.spec);
    await expect(run(saveIdentityProviderFile('create', 'other', file(staff)))).rejects.toThrow(
      'is for staff, not other',
    );
    await expect(run(saveIdentityProviderFile('create', undefined, file([staff, web()])))).rejects.toThrow(
      'nothing else',
    );
    await expect(run(saveIdentityProviderFile('update', undefined, file(staff)))).rejects.toThrow(
      'no IdentityProvider',
    );
  });

  it('keep the fields that an update does not name', async () => {
    const { spec } = await run(saveIdentityProvider('update', 'staff', [[['oidc', 'groupsClaim'], 'roles']]), WITH_SRE);
    expect(spec('IdentityProvider', 'staff').oidc).toEqual({ ...staff.spec.oidc, groupsClaim: 'roles' });
  });

  it('cannot be deleted while a team names them', async () => {
    await expect(run(deleteIdentityProvider('staff'), WITH_SRE)).rejects.toThrow('is named by Team web');
    const unused = edited(FLEET, { 'fleet/platform/staff.yaml': staff });
    expect((await run(deleteIdentityProvider('staff'), unused)).files.get('fleet/platform/staff.yaml')).toBeNull();
  });
});

describe('settings', () => {
  it('make the ButlerConfig where there is none, and are held to its schema', async () => {
    const { spec } = await run(setConfig([[['multiTenancy', 'mode'], 'Enforced']]));
    expect(spec('ButlerConfig', 'butler')).toEqual({ multiTenancy: { mode: 'Enforced' } });
    await expect(run(setConfig([[['multiTenancy', 'mode'], 'Strict']]))).rejects.toThrow(
      'spec.multiTenancy.mode cannot be "Strict"',
    );
  });
});
