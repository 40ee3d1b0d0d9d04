import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ajv } from 'ajv';
import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { forgeImpliedBy } from '../../gitops/forges/index.js';
import { scratch } from '../support/cli.js';
import { smallFleet } from '../support/fleet.js';

/** A remote with one commit on `trunk`, cloned at `work`. */
function withHistory() {
  const place = scratch();
  place.git('init', '--quiet', '--bare', '--initial-branch=trunk', place.remote);
  place.git('clone', '--quiet', place.remote, 'work');
  place.cwd = join(place.folder, 'work');
  place.git('switch', '--quiet', '--create', 'trunk');
  place.write({ 'README.md': 'Ours.\n' });
  place.git('add', '--all');
  place.git('commit', '--quiet', '--message', 'Start');
  place.git('push', '--quiet', '--set-upstream', 'origin', 'trunk');
  return place;
}

describe('butleradm init', () => {
  it('commits a valid fleet on main, with its caller as platform admin and schemas that editors find', async () => {
    const place = scratch();
    Object.assign(place.env, { GIT_AUTHOR_NAME: 'Opérateur', GIT_AUTHOR_EMAIL: 'ops@example.com' });
    const { stdout } = await place.ok('butleradm init', 'my fleets/Prod');
    expect(stdout).toContain("cd 'my fleets/Prod'\n");
    place.cwd = join(place.folder, 'my fleets');
    expect((await place.attempt('butleradm init Prod')).stderr).toContain('a fleet already');
    place.cwd = join(place.cwd, 'Prod');
    await place.ok('butlerctl synth --check');
    expect(place.git('status', '--porcelain', '--branch')).toBe('## main');
    expect(load(place.read('butler.yaml'))).toMatchObject({
      name: 'prod',
      format: 1,
      forge: 'git',
      engine: 'flux',
      baseBranch: 'main',
    });

    const user = 'fleet/platform/users/user-ops.yaml';
    expect(load(place.read(user))).toMatchObject({
      spec: { email: 'ops@example.com', displayName: 'Opérateur', isPlatformAdmin: true },
    });
    for (const file of [user, 'butler.yaml']) {
      const schema = JSON.parse(place.read(join(dirname(file), /\$schema=(.*)/.exec(place.read(file))[1])));
      const accepts = new Ajv({ strict: false, validateFormats: false }).compile(schema);
      const document = load(place.read(file)) as object;
      expect([accepts(document), accepts({ ...document, typo: 1 })]).toEqual([true, false]);
    }
    for (const schema of Object.keys(JSON.parse(place.read('.vscode/settings.json'))['yaml.schemas']))
      expect(place.read(schema)).toContain('$schema');
  });

  it('proposes the fleet to a remote with history, and overwrites nothing of it', async () => {
    const place = withHistory();
    place.cwd = place.folder;
    expect(await place.json('butleradm init new --remote', place.remote)).toMatchObject({
      status: 'proposed',
      settings: { baseBranch: 'trunk' },
    });
    await place.ok('butlerctl pr merge --repo new');
    place.cwd = join(place.folder, 'work');
    place.git('pull', '--quiet');
    expect(place.read('README.md')).toBe('Ours.\n');
    await place.ok('butlerctl synth --check');
  });

  it('keeps two fleets apart in the folders of one repository', async () => {
    const place = withHistory();
    for (const name of ['dev', 'prod']) {
      const { pullRequest } = await place.json(`butleradm init fleets/${name}`);
      place.git('merge', '--quiet', '--no-edit', pullRequest.headCommit);
      place.git('push', '--quiet');
    }
    const platform = smallFleet()['fleet/platform/providers.yaml'];
    await place.run('butlerctl', ['apply', '-f', '-', '--repo', 'fleets/dev'], { input: platform });
    expect(await place.json('butlerctl pr list --repo fleets/prod')).toEqual([]);
    await place.ok('butlerctl pr merge --repo fleets/dev');
    place.git('pull', '--quiet');
    expect(place.read('fleets/dev/fleet/platform/providerconfigs/harvester-prod.yaml')).toContain('harvester-prod');
    expect(place.read('fleets/dev/rendered/sync/platform-config.yaml')).toContain(
      './fleets/dev/rendered/platform/config',
    );
  });

  it('leaves nothing behind when the remote cannot be reached or refuses the push', async () => {
    const place = scratch();
    expect(await place.attempt('butleradm init a/b --remote missing.git')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('cannot reach'),
    });
    place.git('init', '--quiet', '--bare', place.remote);
    mkdirSync(join(place.remote, 'hooks'), { recursive: true });
    writeFileSync(join(place.remote, 'hooks/pre-receive'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    expect((await place.attempt('butleradm init a/b --remote', place.remote)).status).toBe(1);
    expect(existsSync(join(place.folder, 'a'))).toBe(false);
  });

  it('keeps its commit in a clone whose push is refused, and says how to finish', async () => {
    const place = scratch();
    place.git('init', '--quiet', '--bare', place.remote);
    place.git('clone', '--quiet', place.remote, 'work');
    place.cwd = join(place.folder, 'work');
    mkdirSync(join(place.remote, 'hooks'), { recursive: true });
    writeFileSync(join(place.remote, 'hooks/pre-receive'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    expect(await place.attempt('butleradm init ./-prod')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('git push --set-upstream origin main'),
    });
    expect(place.git('show', 'HEAD:-prod/butler.yaml')).toContain('name: prod');
  });

  it.each([
    ['git@github.com:a/b.git', 'github'],
    ['https://github.example.com/a/b', 'github'],
    ['ssh://git@gitlab.com:22/a/b/c.git', 'gitlab'],
    ['https://git.example.com/github.com/b', 'git'],
    ['/srv/github.com/b.git', 'git'],
  ])('takes %s for %s', (url, forge) => {
    expect(forgeImpliedBy(url)).toBe(forge);
  });
});
