import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import gt from 'semver/functions/gt.js';
import valid from 'semver/functions/valid.js';
import type { FleetSettings } from '../crds/fleet-settings.js';

const require = createRequire(import.meta.url);
const manifestPath = require.resolve('butler-gitops/package.json');

/** The folder that this tool is installed in. */
export const TOOL_ROOT = dirname(manifestPath);
export const TOOL_VERSION = (require(manifestPath) as { version: string }).version;

export const isNewerThanThisTool = (version: unknown): boolean =>
  typeof version === 'string' && valid(version) !== null && gt(version, TOOL_VERSION);

export function installCommand(tool: FleetSettings['tool']): string {
  if (typeof tool?.source !== 'string') return 'install that version';
  const source = tool.source.replaceAll('{version}', tool.version);
  // npm cannot build a package from Git during a global install.
  return /^(https?|file):.*\.(tgz|tar\.gz)$/.test(source)
    ? `get it with: npm install --global ${source}`
    : `get it with: npm pack ${source} && npm install --global ./butler-gitops-${tool.version}.tgz`;
}

export const HOW_TO_SET_SOURCE =
  'set tool.source in butler.yaml to a Git or tarball URL of Butler, such as git+https://HOST/butler.git#v{version}';
