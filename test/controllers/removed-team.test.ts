import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { deleteTeam } from '../../gitops/operations/teams.js';
import { operate } from '../support/change.js';
import { Scratch } from '../support/cli.js';
import { type FleetFiles, synth } from '../support/fleet.js';
import {
  describeControllers,
  eventually,
  fluxBinaries,
  startApiServer,
  startFlux,
  startGitea,
} from '../support/lab/index.js';
import { email, team } from '../support/rights.js';

/** Clusters, Secrets and the catalog's repositories are left out, so nothing is fetched. */
const IN_TEST =
  /^rendered\/(sync\/(namespace-|platform-(base|rights))|namespaces\/[^/]+\/namespace|platform\/(base|rights)\/|charts\/)/;

describeControllers("a removed team's members, through the real kustomize-controller", fluxBinaries, () => {
  let server, gitea, flux, repository;
  const mirror = new Scratch();
  const fleet = (...teams: object[]) => ({ 'fleet/platform/teams.yaml': teams });
  const [ada, bob] = ['ada', 'bob'].map((name) => `oidc:${email(name)}`);
  const data = team('data', { bob: 'viewer' });
  const both = fleet(team('web', { ada: 'viewer' }), data);

  /** The first release bound one role, `butler-member`, in every namespace. */
  function asFirstRelease(files: FleetFiles) {
    const entries = Object.entries<string>(synth(files).files).map(([path, text]) => [
      path.replace(/butler-members-\w+/, 'butler-member'),
      text.replace(/butler-members-\w+/, 'butler-member').replace('butler.members', 'butler-members'),
    ]);
    return Object.fromEntries(entries);
  }

  function push(files: Record<string, string>) {
    rmSync(join(mirror.cwd, 'rendered'), { recursive: true, force: true });
    mirror.write(Object.fromEntries(Object.entries(files).filter(([path]) => IN_TEST.test(path))));
    mirror.git('add', '--all');
    mirror.git('commit', '--message=Render');
    mirror.git('push', repository.pushUrl, 'main');
  }

  async function sync(files: Record<string, string>) {
    push(files);
    await flux.reconcile();
  }

  const reads = async (namespace: string, user: string) =>
    (await server.kubectl(['get', 'tenantclusters', `--namespace=${namespace}`, `--as=${user}`])).status === 0;
  const becomes = (allowed: boolean, namespace: string, user: string) =>
    eventually(async () => expect(await reads(namespace, user)).toBe(allowed), { timeout: 180_000, logs: flux.logs });
  const isOrphaned = (namespace: string) =>
    eventually(
      async () => expect(await server.get('kustomization', `namespace-${namespace}`, 'flux-system')).toBeUndefined(),
      { logs: flux.logs },
    );

  beforeAll(async () => {
    [server, gitea] = await Promise.all([startApiServer(), startGitea()]);
    flux = await startFlux(server);
    await gitea.createUser('platform');
    repository = await gitea.createRepository('platform', 'fleet');
    mirror.git('init', '--initial-branch=main');
    push(asFirstRelease(fleet(team('payments', { ada: 'viewer' }), data)));
    await flux.syncFrom({ url: repository.url, path: './rendered/sync' });
  });

  afterAll(async () => {
    await Promise.all([flux?.stop(), server?.stop(), gitea?.stop()]);
    mirror.remove();
  });

  it('lose the namespace at the upgrade, if the first release removed the team', async () => {
    await becomes(true, 'payments', ada);
    await sync(asFirstRelease(fleet(data)));
    await isOrphaned('payments');
    expect(await reads('payments', ada)).toBe(true);

    await sync(synth(both).files);
    await becomes(false, 'payments', ada);
  });

  it('lose it with the team, while other teams keep theirs', async () => {
    await becomes(true, 'web', ada);
    await sync(synth((await operate(both, deleteTeam('web'))).intent).files);
    await isOrphaned('web');
    await becomes(false, 'web', ada);
    await becomes(true, 'data', bob);
    expect(await server.get('namespace', 'web')).toBeDefined();
  });

  it('do not get it back from a new team of that name', async () => {
    await sync(synth(fleet(team('web', { bob: 'viewer' }))).files);
    await becomes(true, 'web', bob);
    expect(await reads('web', ada)).toBe(false);
  });
});
