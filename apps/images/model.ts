import { fullName, mirrored } from '../../constructs/image-mirror.js';
import type { StringMap } from '../../constructs/manifest.js';

/** Something that is downloaded. */
export interface Artifact {
  readonly type: 'image' | 'chart' | 'manifest';
  /** Upstream's reference with its tag, or a manifest's URL. */
  readonly source: string;
  readonly tag: string;
  /** Its reference in the mirror, with the tag. Absent if it is not taken from one. */
  readonly mirror?: string;
  /** A chart's, as `helm pull` takes them. */
  readonly repository?: string;
  readonly name?: string;
  /** For a manifest: the URL of each file, by the name that it must have in the mirror. */
  readonly files?: StringMap;
}

/** Something whose images cannot be told offline. */
export interface Unknown {
  readonly subject: string;
  /** How to find them. */
  readonly help: string;
}

export type Need = Artifact | Unknown;

export const isArtifact = (need: Need): need is Artifact => 'source' in need;

/** `mirror` is the registry that it is pulled from instead. */
export function image(reference: string, mirror?: string): Artifact {
  const [, digest] = reference.split('@');
  const tag = /:([^:/]+)$/.exec(reference.replace(/@.*/, ''))?.[1];
  const source = fullName(tag || digest ? reference : `${reference}:latest`);
  // Nothing can be pushed to a tag and a digest at once.
  const copy = mirror && mirrored(tag ? source.replace(/@.*/, '') : source, mirror);
  return { type: 'image', source, tag: tag ?? digest ?? 'latest', mirror: copy };
}

/**
 * The images that are rendered without the mirror, each with its name there if that is among those rendered with it.
 * So one that a fleet names itself is told as it is used: unchanged.
 */
export function pairImages(upstream: readonly string[], actual: readonly string[], mirror?: string): Artifact[] {
  const pulled = new Set(actual.map((each) => image(each).source));
  const paired = upstream.map((each) => {
    const isMoved = pulled.has(mirrored(image(each).source, mirror));
    return image(each, isMoved ? mirror : undefined);
  });
  // Such as one in a kept template, which holds only with the mirror that it was written for.
  const told = new Set(upstream.flatMap((each) => [image(each).source, mirrored(image(each).source, mirror)]));
  const others = [...pulled].filter((each) => !told.has(each));
  return [...paired, ...others.map((each) => image(each, each.startsWith(`${mirror}/`) ? mirror : undefined))];
}
