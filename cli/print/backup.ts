import { count } from '../../lib/text.js';
import type { ArchiveManifest } from '../../management/recovery/archive-format.js';
import { details, table } from './table.js';

export interface ArchiveSummary extends Pick<
  ArchiveManifest,
  'format' | 'fleet' | 'takenAt' | 'complete' | 'snapshots' | 'missing'
> {
  readonly file: string;
  readonly sha256: string;
  readonly objects: Readonly<Record<string, number>>;
}

export function summaryOf(
  file: string,
  { manifest, sha256 }: { manifest: ArchiveManifest; sha256: string },
): ArchiveSummary {
  const { format, fleet, takenAt, complete, kinds, snapshots, missing } = manifest;
  const objects: Record<string, number> = {};
  for (const each of kinds) objects[each.kind] = (objects[each.kind] ?? 0) + each.count;
  return { file, sha256, format, fleet, takenAt, complete, objects, snapshots, missing };
}

export function describeArchive(summary: ArchiveSummary, { isWide = false } = {}): string {
  const { file, sha256, fleet, takenAt, complete, objects, snapshots, missing } = summary;
  const total = Object.values(objects).reduce((sum, each) => sum + each, 0);
  const main = ['Cluster', 'Machine', 'Secret'].map((kind) => count(objects[kind] ?? 0, kind));
  return [
    details({
      File: file,
      'SHA-256': sha256,
      Fleet: fleet,
      Taken: takenAt,
      Objects: `${total}, with ${main.join(', ')}`,
      Snapshots: snapshots.join(', ') || 'none',
      State: complete ? 'complete' : 'INCOMPLETE',
    }),
    ...missing.map(({ snapshot, reason }) => `  It lacks ${snapshot}: ${reason}`),
    ...(isWide ? ['', table(['KIND', 'OBJECTS'], Object.entries(objects))] : []),
  ].join('\n');
}
