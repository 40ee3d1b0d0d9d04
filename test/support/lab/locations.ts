import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { cache } from './install.js';
import { CRD_PINS_ID } from './upstream-crds.js';

const projectRoot = resolve(import.meta.dirname, '../../..');
const { BUTLER_UPSTREAM_CRDS, BUTLER_TEST_CONTROLLERS } = process.env;

const namedCrds = resolve(projectRoot, BUTLER_UPSTREAM_CRDS || '../shared/upstream-crds');
export const downloadedCrds = join(cache, 'butler-upstream-crds', CRD_PINS_ID);
export const upstreamCrds = BUTLER_UPSTREAM_CRDS || existsSync(namedCrds) ? namedCrds : downloadedCrds;

export const controllersFolder = BUTLER_TEST_CONTROLLERS ? resolve(projectRoot, BUTLER_TEST_CONTROLLERS) : undefined;

export function controllerFile(...path: string[]) {
  if (!controllersFolder) throw new Error('BUTLER_TEST_CONTROLLERS is not set: use describeControllers');
  return join(controllersFolder, ...path);
}
