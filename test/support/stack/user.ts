// A platform admin at a terminal, with Butler's built commands and kubectl. All that they see goes to commands.log.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Scratch } from '../cli.js';
import { eventually, labEnv } from '../lab/index.js';
import { type Kubectl, kubectlFor } from '../lab/kubectl.js';
import type { ManagementCluster } from './management-cluster.js';
import { run } from './run.js';

export const minutes = (count: number) => ({ timeout: count * 60_000, interval: 3000 });

export class User extends Scratch {
  management!: ManagementCluster;
  /** Those that this user has a kubeconfig for, by name. */
  readonly clusters = new Map<string, Kubectl>();

  constructor(env: Record<string, string>) {
    super();
    Object.assign(this.env, { PATH: labEnv.PATH, SOPS_DISABLE_VERSION_CHECK: '1' }, env);
  }

  connect(management: ManagementCluster) {
    this.management = management;
    this.clusters.set('management', management);
    this.env.KUBECONFIG = management.kubeconfig;
  }

  override async attempt(line: string, ...more: string[]) {
    const started = new Date().toISOString();
    const result = await super.attempt(line, ...more);
    const heading = `${started} to ${new Date().toISOString()}, exit ${result.status}\n$ ${[line, ...more].join(' ')}`;
    appendFileSync(join(run.logs, 'commands.log'), `${heading}\n${result.stdout}${result.stderr}\n`);
    return result;
  }

  /** Writes a file outside the checkout, and gives its path. */
  file(name: string, content: string | object) {
    this.write({ [`../${name}`]: content });
    return join(this.folder, name);
  }

  /** Saves Flux's minute between fetches. */
  async sync() {
    const requested = `reconcile.fluxcd.io/requestedAt=${Date.now()}`;
    await this.management.kubectlOrThrow([
      '--namespace=flux-system',
      'annotate',
      '--overwrite',
      'gitrepository/flux-system',
      requested,
    ]);
  }

  /** Runs a change with --wait, and merges its pull request meanwhile. Gives its plan, and what it said as it waited. */
  async change(line: string, ...more: string[]) {
    const waiting = this.ok(line, ...more, '--wait', '--timeout=20m', '--output=json');
    const hasEnded = waiting.then(() => true);
    let open: any[] = [];
    while (open.length === 0) {
      if (await Promise.race([hasEnded, sleep(3000)])) throw new Error(`${line} proposed nothing`);
      open = await this.json('butlerctl pr list');
    }
    await this.ok(`butlerctl pr merge ${open[0].id}`);
    await this.sync();
    const { stdout, stderr } = await waiting;
    return { ...JSON.parse(stdout), progress: stderr };
  }

  /** Runs a rollout with --wait, and merges its pull requests. Gives each one's counts, and what `look` saw before its merge. */
  async drive(line: string, look = async (): Promise<unknown> => undefined) {
    const driving = this.attempt(line, '--wait', '--timeout=30m', '--output=json');
    const plans: any[] = [];
    while (!(await Promise.race([driving, sleep(5000)]))) {
      const [open] = await this.json('butlerctl pr list');
      if (!open) continue;
      const seen = await look();
      plans.push({ ...(await this.json(`butlerctl pr merge ${open.id}`)).totals, seen });
      await this.sync();
    }
    const { status, stdout, stderr } = await driving;
    console.info(`${line}\n${stderr}`);
    return { status, result: JSON.parse(stdout), plans };
  }

  async tenant(name: string) {
    const kubeconfig = join(this.folder, `${name}.kubeconfig`);
    await this.ok(`butlerctl cluster kubeconfig ${name} --admin --ttl 8h -o`, kubeconfig);
    const cluster = kubectlFor({ ...this.env, KUBECONFIG: kubeconfig });
    this.clusters.set(name, cluster);
    return cluster;
  }

  /** Repeats a command that checks the fleet's health until it passes. */
  healthy = (line: string) => eventually(() => this.ok(line), { ...minutes(20), interval: 15_000 });
}
