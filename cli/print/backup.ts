import { count } from '../../lib/text.js';
import type { ArchiveManifest } from '../../management/recovery/archive-format.js';
import type { WrittenArchive } from '../../management/recovery/write-archive.js';
import type { Printer } from './printer.js';
import { details, table } from './table.js';

interface ArchiveSummary extends Omit<ArchiveManifest, 'id' | 'butlerVersion' | 'gitUrl' | 'kinds' | 'files'> {
  readonly file: string;
  readonly sha256: string;
  readonly objects: Readonly<Record<string, number>>;
}

function summaryOf(file: string, { manifest, sha256 }: WrittenArchive): ArchiveSummary {
  const { format, fleet, takenAt, complete, kinds, snapshots, missing } = manifest;
  const objects: Record<string, number> = {};
  for (const each of kinds) objects[each.kind] = (objects[each.kind] ?? 0) + each.count;
  return { file, sha256, format, fleet, takenAt, complete, objects, snapshots, missing };
}

function describeArchive(summary: ArchiveSummary, isWide: boolean): string {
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

export function printArchive(printer: Printer, file: string, archive: WrittenArchive): void {
  const summary = summaryOf(file, archive);
  printer.result(summary, () => describeArchive(summary, printer.format === 'wide'));
}
