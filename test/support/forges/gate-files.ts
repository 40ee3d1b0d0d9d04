import { posix } from 'node:path';
import { gateFiles } from '../../../gitops/ci/gate-files.js';
import { snapshotOf } from '../change.js';
import { type FleetFiles, load } from '../fleet.js';
import { twoTeams } from './people.js';

type Texts = Record<string, string>;

/** A repository's files, once they include the gate of the fleet with these settings. */
export async function withGate(repository: Texts, settings: any, intent: FleetFiles = twoTeams()): Promise<Texts> {
  const { fleet } = load({ 'butler.yaml': { name: 'prod', ...settings }, ...intent });
  const { changes } = (await gateFiles(fleet, snapshotOf(repository)))!;
  const fromRoot = [...changes].map(([path, text]) => [posix.join(settings.path ?? '', path), text]);
  return { ...repository, ...Object.fromEntries(fromRoot) };
}
