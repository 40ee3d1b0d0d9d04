// A kubeconfig's credential plugin, such as `aws eks get-token`, uses the network, and the library waits for it for ever.
import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import type { KubeConfig } from '@kubernetes/client-node';

/** Private to the library, which has no setting for this. Its version is pinned, and a test hangs a plugin. */
interface Internals {
  readonly authenticators: { execFn?: (command: string, args: string[], options: SpawnOptions) => ChildProcess }[];
}

export function limitPlugins(config: KubeConfig, seconds: number): void {
  for (const authenticator of (config as unknown as Internals).authenticators) {
    authenticator.execFn &&= (command, args, options) => {
      const child = spawn(command, args, options);
      const timer = setTimeout(() => {
        child.emit('error', new Error(`${command} gave no answer in ${seconds} s`));
        child.kill('SIGKILL');
        // What it started may outlive it, and would keep this process waiting on the pipes.
        for (const pipe of child.stdio) pipe?.destroy();
      }, seconds * 1000);
      return child.on('close', () => clearTimeout(timer));
    };
  }
}
