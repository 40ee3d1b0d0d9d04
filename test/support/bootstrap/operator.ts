// Someone who runs the built `butleradm bootstrap`, in a home of their own.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { endMarkedProcess } from '../../../lib/node/processes.js';
import { StateStore } from '../../../management/bootstrap/state.js';
import { Scratch, type Result } from '../cli.js';
import { PROJECT } from '../fleet.js';
import { eventually } from '../lab/eventually.js';
import { labEnv } from '../lab/install.js';

export type Running = ReturnType<Operator['start']>;

export class Operator extends Scratch {
  /** All that any of their commands printed. */
  printed = '';
  running?: Running;

  constructor() {
    super();
    this.env = { ...this.env, PATH: labEnv.PATH, BUTLER_POLL_SECONDS: '0.5' };
  }

  start(args: string[]): {
    result: Result;
    ended: Promise<Result>;
    says(pattern: RegExp): Promise<void>;
    kill(): Promise<Result>;
  } {
    const child = spawn(process.execPath, [join(PROJECT, 'dist/bin/butleradm.js'), 'bootstrap', ...args], {
      cwd: this.folder,
      env: this.env,
    });
    const result: Result = { status: null, stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        result[stream] += text;
        this.printed += text;
      });
    }
    let isOver = false;
    const ended = new Promise<Result>((resolve) =>
      child.on('close', (status) => {
        isOver = true;
        resolve(Object.assign(result, { status }));
      }),
    );
    return (this.running = {
      result,
      ended,
      async says(pattern) {
        const waits = () => {
          if (!isOver && !pattern.test(result.stderr)) throw new Error(`no ${pattern} in:\n${result.stderr}`);
        };
        await eventually(waits, { interval: 50, timeout: 240_000 });
        if (!pattern.test(result.stderr)) throw new Error(`it ended without ${pattern}:\n${result.stderr}`);
      },
      kill() {
        child.kill('SIGKILL');
        return ended;
      },
    });
  }

  bootstrap = (...args: string[]) => this.start(args).ended;

  stateFolder = (name: string) => join(this.folder, '.butler/bootstrap', name);
  state = async (name: string): Promise<any> => (await StateStore.open(this.stateFolder(name), this.env))!.state;
  serverFile = (name: string, file: string) => join(this.stateFolder(name), 'temporary', file);

  /** Ends the local temporary cluster, as a reboot would. */
  async endServers(name: string) {
    for (const server of ['kube-apiserver', 'etcd']) await endMarkedProcess(this.serverFile(name, `${server}.pid`));
  }

  async close() {
    await this.running?.kill();
    const states = this.stateFolder('');
    for (const name of existsSync(states) ? readdirSync(states) : []) await this.endServers(name);
    this.remove();
  }
}
