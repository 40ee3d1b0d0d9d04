// A copy of a fleet's rendered/ on Gitea, which the real Flux follows. It also serves the chart `probe`.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Scratch } from './cli.js';
import { objectsIn } from './fleet.js';
import { type ApiServer, eventually, labProgram, output, startFlux, startGitea } from './lab/index.js';
import { readyOf, unitsAt } from './lab/flux-progress.js';

type Files = Record<string, string>;

/** The catalog's real chart repositories never reach Flux. */
const staysOnLoopback = ([path, text]: [string, string]) =>
  objectsIn({ [path]: text }).every(({ spec }) => !spec?.url || spec.url.startsWith('http://127.0.0.1:'));

async function packageProbeChart(mirror: Scratch) {
  mirror.write({
    'probe/Chart.yaml': 'apiVersion: v2\nname: probe\nversion: 1.0.0\n',
    'probe/templates/probe.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: probe }\n',
  });
  const helm = (...args: string[]) => output(labProgram('helm'), args, { cwd: mirror.cwd, env: mirror.env });
  for (const version of ['1.0.0', '1.1.0'])
    await helm('package', 'probe', `--version=${version}`, '--destination=charts');
  await helm('repo', 'index', 'charts');
}

export async function followFleet(management: ApiServer, { watcher = true } = {}) {
  const mirror = new Scratch();
  const [gitea, flux] = await Promise.all([
    startGitea(),
    startFlux(management, { helm: true, watcher }),
    packageProbeChart(mirror),
  ]);
  await gitea.createUser('platform');
  const repository = await gitea.createRepository('platform', 'fleet');
  mirror.git('init', '--initial-branch=main');

  function push(files: Files) {
    rmSync(join(mirror.cwd, 'rendered'), { recursive: true, force: true });
    const rendered = Object.entries(files).filter(([path]) => path.startsWith('rendered/'));
    // The layer of charts may have no source left, and Flux needs its folder.
    mirror.write({ 'rendered/platform/charts/empty': '', ...Object.fromEntries(rendered.filter(staysOnLoopback)) });
    mirror.git('add', '--all');
    mirror.git('commit', '--allow-empty', '--message=Render');
    mirror.git('push', repository.pushUrl, 'main');
  }

  /** Waits until every unit has applied the commit, but for those that must fail with the given words. */
  async function settle(commit: string, failing: Record<string, string> = {}) {
    const wordsOf = ({ namespace, name }: any) => failing[`${namespace}/${name}`];
    const isSettled = (unit: any) => {
      const words = wordsOf(unit.metadata);
      return !unit.metadata.deletionTimestamp && (words ? readyOf(unit)?.message.includes(words) : unit.isCurrent);
    };
    const check = async () => {
      const unsettled = (await unitsAt(management, commit)).filter((each) => !isSettled(each));
      // Else a unit that came too early would wait half a minute for its next attempt, and one whose artifact has
      // gone would not notice for ten.
      const request = `reconcile.fluxcd.io/requestedAt=${Date.now()}`;
      for (const { metadata, status } of unsettled)
        if (wordsOf(metadata) || status?.conditions?.some(({ status }: any) => status === 'False'))
          await management.kubectl([
            'annotate',
            '--overwrite',
            'kustomization',
            metadata.name,
            '-n',
            metadata.namespace,
            request,
          ]);
      expect(
        unsettled.map(({ metadata, status }) => `${metadata.name}: ${status?.conditions?.at(-1).message}`).join('\n'),
      ).toBe('');
    };
    await eventually(check, { interval: 1000, timeout: 180_000, logs: flux.logs });
  }

  return {
    flux,
    mirror,
    chartsUrl: `${gitea.url}/platform/fleet/raw/branch/main/charts`,
    push,
    settle,
    async start(files: Files) {
      push(files);
      await settle(await flux.syncFrom({ url: repository.url, path: './rendered/sync' }));
    },
    async sync(files: Files, failing?: Record<string, string>) {
      push(files);
      await settle(await flux.reconcile(), failing);
    },
    async stop() {
      await Promise.all([flux.stop(), gitea.stop()]);
      mirror.remove();
    },
  };
}
