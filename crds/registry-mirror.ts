// How a machine is told to pull from a mirror. Any change here replaces the machines of fleets that have one.
import type { Mapping } from '../lib/data.js';

/** Where Talos and its installer pull from. */
const TALOS_REGISTRIES = ['factory.talos.dev', 'gcr.io', 'ghcr.io', 'registry.k8s.io'];

/** The registry API puts a folder after /v2, not before it. */
export const mirrorUrl = (imageMirror: string): string => `https://${imageMirror.replace('/', '/v2/')}`;

/** containerd must then not add /v2 itself. */
export const holdsApiPath = (url: string): boolean => new URL(url).pathname.startsWith('/v2/');

export const talosMirrorsAt = (imageMirror: string): Record<string, string> =>
  Object.fromEntries(TALOS_REGISTRIES.map((registry) => [registry, mirrorUrl(imageMirror)]));

/** Talos's `machine.registries`, from the URL for each registry. */
export const talosRegistries = (urls: Readonly<Record<string, string>>): Mapping => ({
  mirrors: Object.fromEntries(
    Object.entries(urls).map(([registry, url]) => [
      registry,
      { endpoints: [url], overridePath: holdsApiPath(url) || undefined },
    ]),
  ),
});
