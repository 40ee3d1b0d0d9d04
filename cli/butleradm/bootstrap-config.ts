import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Option } from 'clipanion';
import { readBootstrapConfig, type BootstrapConfig } from '../../gitops/bootstrap/config.js';
import { userFolder } from '../../gitops/user-config.js';
import { UsageMistake } from '../../lib/errors.js';
import { withoutFaults } from '../../management/bootstrap/planned.js';
import type { Context } from '../context.js';
import { readInput } from '../input/files.js';

const DEFAULT_FILE = 'bootstrap.yaml';

/** The named file, or the one that Go Butler would find. */
export async function readConfig(named: string | undefined, context: Context): Promise<BootstrapConfig> {
  const usual = [DEFAULT_FILE, join(userFolder(context.env), DEFAULT_FILE)];
  const path = named ?? usual.find((each) => existsSync(resolve(context.cwd, each)));
  if (!path) throw new UsageMistake(`pass --config: there is no ${usual.join(' or ')}`);
  return withoutFaults(readBootstrapConfig(path === '-' ? '<stdin>' : path, await readInput(path, context)));
}

export const configOption = (description: string): string | undefined => Option.String('-c,--config', { description });

export const credentialOption = (): string[] =>
  Option.Array('--credential', [], { description: "KEY=FILE: an entry of the provider's Secret. Repeat it for each" });

export const pollSecondsIn = ({ BUTLER_POLL_SECONDS: seconds }: NodeJS.ProcessEnv): number =>
  Number(seconds) > 0 ? Number(seconds) : 2;
