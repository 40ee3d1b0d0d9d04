import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readBootstrapConfig, type BootstrapConfig } from '../../gitops/bootstrap/config.js';
import { newFleet } from '../../gitops/bootstrap/fleet-site.js';
import { withBootstrap } from '../../gitops/bootstrap/operation.js';
import { InvalidFleet } from '../../gitops/diagnostic.js';
import { userFolder } from '../../gitops/user-config.js';
import { UsageMistake, type Context } from '../command.js';
import { readInput } from '../input.js';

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
