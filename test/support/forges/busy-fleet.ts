// A fleet whose base and branches a test moves with plumbing, as people and forges would, past the gate.
import { unitsOf } from '../../../apps/units/index.js';
import { runGate } from '../../../gitops/ci/run-gate.js';
import { writeTree } from '../../../gitops/git/commit.js';
import { loadFleet, readSource } from '../../../gitops/intent/load.js';
import type { Operation } from '../../../gitops/operations/operation.js';
import { Overlay } from '../../../gitops/overlay.js';
import { collect, renderedChanges } from '../../../gitops/render/compare.js';
import type { Workspace } from '../../../gitops/workspace.js';
import { type FleetFiles, resource, toText } from '../fleet.js';
import { git } from './git.js';

/** Git merges a change of its `cpu` and one of its `replicas` without a conflict. */
export const sized = (name: string, address: number, replicas: number, more = {}, namespace = 'web') =>
  resource(
    'TenantCluster',
    name,
    {
      controlPlane: { version: 'v1.34.3' },
      networking: { loadBalancerPool: { start: `192.0.2.${address}`, end: `192.0.2.${address}` } },
      machinePools: [{ name: 'default', cpu: 2, memory: '4Gi', disk: '50Gi', replicas }],
      ...more,
    },
    { namespace },
  );

export const writing =
  (files: FleetFiles): Operation =>
  ({ draft }) => {
    for (const [path, content] of Object.entries(files)) draft.write(path, toText(content).toString());
    return { title: 'Edit by hand', topic: ['edit'] };
  };

export class BusyFleet {
  constructor(readonly workspace: Workspace) {}

  git(...args: string[]) {
    return git(this.workspace.root, args);
  }

  async base() {
    return (await this.workspace.connect()).base;
  }

  async loaded() {
    return loadFleet(await readSource(await this.base()));
  }

  async specOf(name: string): Promise<any> {
    return (await this.loaded()).fleet.clusters.find(({ source }) => source.metadata.name === name)?.source.spec;
  }

  /** A commit with these files, synthesized. `null` removes one. */
  async commit(files: Record<string, FleetFiles[string] | null>, parent?: string) {
    const { repository, base } = await this.workspace.connect();
    const on = parent ? repository.at(parent) : base;
    const edits = new Map(Object.entries(files).map(([path, content]) => [path, content && toText(content)]));
    const { fleet } = loadFleet(await readSource(new Overlay(on, edits)));
    const rendered = await collect(renderedChanges(unitsOf(fleet), on));
    return this.commitTree(await writeTree(on, new Map([...edits, ...rendered])), [on.commit]);
  }

  commitTree(tree: string, parents: string[], message = 'By hand') {
    return this.git('commit-tree', '-m', message, ...parents.flatMap((parent) => ['-p', parent]), tree);
  }

  push(branch: string, commit: string) {
    this.git('push', '--force', 'origin', `${commit}:refs/heads/${branch}`);
    return commit;
  }

  async land(files: Record<string, FleetFiles[string] | null>) {
    return this.push('main', await this.commit(files));
  }

  /** What a forge's button does to a branch that is behind. Throws on a conflict. */
  async updateBranch({ branch, headCommit }, how: 'merge' | 'rebase') {
    const { commit: base } = await this.base();
    const tree = this.git('merge-tree', '--write-tree', base, headCommit);
    const message = this.git('log', '-1', '--format=%B', headCommit);
    return this.push(
      branch,
      how === 'merge' ? this.commitTree(tree, [headCommit, base]) : this.commitTree(tree, [base], message),
    );
  }

  /** What the gate holds against a commit, as CI runs it. */
  async gate(head: string, request = {}, workspace = this.workspace): Promise<string> {
    await workspace.connect();
    let faults: any[] = [];
    const print = async ({ diagnostics }) => ((faults = diagnostics), 0);
    await runGate(workspace, { base: 'origin/main', head, ...request }, { args: [], print }).catch((error) => {
      faults = error.diagnostics ?? [{ severity: 'error', message: error.message }];
    });
    return faults.flatMap(({ severity, message }) => (severity === 'error' ? [message] : [])).join('\n');
  }
}
