// Paths that some clone could not check out. Only names that a change brings are judged.
import { fileDiagnostic, type Diagnostic } from '../diagnostic.js';
import { INTENT_FOLDER, isUnder, RENDERED_FOLDER } from '../layout.js';

const LONGEST_NAME = 255;
/** macOS allows 1,024 bytes, and the checkout's own folder is part of them. */
const LONGEST_PATH = 768;
const LONGEST_SHOWN = 120;

/** Other programs may share the repository, and their files are held only to what would break it for everybody. */
export const isFleetFile = (path: string): boolean => isUnder(path, INTENT_FOLDER) || isUnder(path, RENDERED_FOLDER);

export function pathDiagnostic(path: string, message: string, help: string): Diagnostic {
  const printable = path.replace(/\p{C}/gu, '?');
  const shown = printable.length > LONGEST_SHOWN ? `${printable.slice(0, LONGEST_SHOWN)}…` : printable;
  return fileDiagnostic(shown, message, help);
}

function whyNotAName(name: string, isStrict: boolean): string | undefined {
  if (Buffer.byteLength(name) > LONGEST_NAME) return `its name has more than ${LONGEST_NAME} bytes`;
  if (/^(\.{0,2}|(\.git|git~1)[. ]*)$/i.test(name.replace(/\p{Cf}/gu, ''))) return 'Git keeps that name for itself';
  if (!isStrict) return undefined;
  if (/[\p{Cc}\p{Cf}\ufffd]/u.test(name)) return 'its name has a character that cannot be seen, or is not UTF-8';
  if (/[\\:*?"<>|]|[. ]$/.test(name))
    return 'on Windows a name has none of \\ : * ? " < > |, and ends in no dot or space';
  return /^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)/i.test(name) ? 'Windows keeps that name for a device' : undefined;
}

/** Each path, and each folder on the way to one. */
function withFolders(paths: Iterable<string>): Set<string> {
  const all = new Set<string>();
  for (let path of paths)
    for (; path && !all.has(path); path = path.slice(0, Math.max(0, path.lastIndexOf('/')))) all.add(path);
  return all;
}

const folded = (path: string): string => path.normalize().toLowerCase();

/** A change is `false` for a removal. `fromFleet` turns one of these paths into one that is relative to the fleet. */
export function* pathFaults(
  before: readonly string[],
  changes: ReadonlyMap<string, boolean>,
  fromFleet = (path: string): string => path,
): Generator<Diagnostic> {
  const known = withFolders(before);
  const arrivals = [...changes].flatMap(([path, isWritten]) => (isWritten && !known.has(path) ? path : []));
  if (arrivals.length === 0) return;
  const staying = withFolders(before.filter((path) => changes.get(path) !== false));
  const spellings = new Map([...staying].map((path) => [folded(path), path]));
  for (const path of withFolders(arrivals)) {
    if (known.has(path)) continue;
    const [own, twin] = [fromFleet(path), spellings.get(folded(path))];
    spellings.set(folded(path), path);
    const isStrict = isFleetFile(folded(`${own}/`));
    const reason =
      whyNotAName(path.slice(path.lastIndexOf('/') + 1), isStrict) ??
      (Buffer.byteLength(path) > LONGEST_PATH && changes.has(path)
        ? `its path has more than ${LONGEST_PATH} bytes`
        : undefined) ??
      (twin && isStrict ? 'another path differs from it only in letter case or Unicode form' : undefined);
    const help = isUnder(own, RENDERED_FOLDER)
      ? 'remove it, or rename the resource that it is rendered from'
      : 'rename it';
    if (reason) yield pathDiagnostic(own, `not every clone could check this out: ${reason}`, help);
  }
}
