// Release 0.1.0 took `0X1F` and the like in Helm values for text, and a fleet that is pinned to it still does.
import lt from 'semver/functions/lt.js';
import valid from 'semver/functions/valid.js';
import { getAt } from '../../lib/data.js';
import { encodeLike } from '../../lib/encoding.js';
import { goScalarsIn, respelt } from '../intent/go-scalars.js';
import { isIntentFile } from '../intent/load.js';
import { firstReleaseRefused } from '../intent/pitfalls.js';
import { SourceFile } from '../intent/source-file.js';
import { SETTINGS_FILE, type Files } from '../layout.js';

/** Read loosely, since this version may not understand the rest of a newer fleet. */
export function pinIn(files: Files): { version: unknown; source: unknown } {
  const settings = new SourceFile(SETTINGS_FILE, files.get(SETTINGS_FILE) ?? Buffer.alloc(0)).documents.find(Boolean);
  return { version: getAt(settings, ['tool', 'version']), source: getAt(settings, ['tool', 'source']) };
}

export function isOfFirstRelease(files: Files): boolean {
  const version = valid(String(pinIn(files).version));
  return !!version && lt(version, '0.2.0');
}

/** The files, spelt so that they mean under any pin what they do under that of their own butler.yaml. */
export function unambiguous(files: Files): Files {
  if (!isOfFirstRelease(files)) return files;
  const spell = (path: string, bytes: Buffer): Buffer => {
    const { text, keptReading } = new SourceFile(path, bytes, { mayBeOfFirstRelease: true });
    if (!keptReading) return bytes;
    const kept = goScalarsIn(text).filter(({ source }) => !firstReleaseRefused(source, text));
    return encodeLike(
      bytes,
      respelt(text, kept, ({ inYaml }) => inYaml),
    );
  };
  return new Map([...files].map(([path, bytes]) => [path, isIntentFile(path) ? spell(path, bytes) : bytes]));
}
