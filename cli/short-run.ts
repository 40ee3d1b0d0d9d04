import { setFlagsFromString } from 'node:v8';

/**
 * A change reads each cluster once. In a large fleet, Node 20's optimizer then spends more on inlining than that ever saves.
 * Later versions have another compiler for short work. Call this once modules are loaded: V8 drops its code caches at a new flag.
 */
export function tuneForShortRun(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--no-turbo-inlining');
}
