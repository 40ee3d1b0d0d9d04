import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Option } from 'clipanion';
import { readBootstrapConfig, type BootstrapConfig } from '../../gitops/bootstrap/config.js';
import { newFleet } from '../../gitops/bootstrap/fleet-site.js';
import { withBootstrap } from '../../gitops/bootstrap/operation.js';
import { InvalidFleet } from '../../gitops/diagnostic.js';
import { userFolder } from '../../gitops/user-config.js';
import { UsageMistake } from '../../lib/errors.js';
import type { Context } from '../context.js';
import { readInput } from '../input/files.js';

const DEFAULT_FILE = 'bootstrap.yaml';

/** The named file, or the one that Go Butler would find. */
export async function readConfig(named: string | undefined, context: Context): Promise<BootstrapConfig> {
  const usual = [DEFAULT_FILE, join(userFolder(context.env), DEFAULT_FILE)];
  const path = named ?? usual.find((each) => existsSync(resolve(context.cwd, each)));
  if (!path) throw new UsageMistake(`pass --config: there is no ${usual.join(' or ')}`);
  const config = readBootstrapConfig(path === '-' ? '<stdin>' : path, await readInput(path, context));
  if (config.faults.length === 0) return config;
  // So that one run shows the faults between its fields too. Those of a stand-in fleet's files would only be echoes.
  const { diagnostics } = withBootstrap(newFleet('fleet', {}), config);
  throw new InvalidFleet(diagnostics.filter(({ file }) => file === config.faults[0]?.file));
}

export const configOption = (description: string): string | undefined => Option.String('-c,--config', { description });

export const credentialOption = (): string[] =>
  Option.Array('--credential', [], { description: "KEY=FILE: an entry of the provider's Secret. Repeat it for each" });

export function credentialFiles(written: readonly string[]): Record<string, string> {
  const pairs = written.map((pair): [string, string] => {
    const [, key, path] = /^(\w+)=(.+)$/s.exec(pair) ?? [];
    // Not echoed, since it may be the credential itself.
    if (!key || !path) throw new UsageMistake('--credential takes KEY=FILE, such as password=password.txt');
    return [key, path];
  });
  return Object.fromEntries(pairs);
}

export const pollSecondsIn = ({ BUTLER_POLL_SECONDS: seconds }: NodeJS.ProcessEnv): number =>
  Number(seconds) > 0 ? Number(seconds) : 2;
