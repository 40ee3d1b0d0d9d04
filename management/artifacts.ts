import { listArtifacts, type ArtifactList } from '../apps/images/list.js';
import { requireValid } from '../gitops/diagnostic.js';
import type { LoadedFleet } from '../gitops/intent/load.js';
import { ButlerError } from '../lib/errors.js';
import { INSTALLERS } from './install/installers.js';

/** Every image, chart and manifest that the fleet needs, now and at these further versions. */
export function artifactsOf(loaded: LoadedFleet, imageMirror?: string, kubernetesVersions?: string[]): ArtifactList {
  requireValid(loaded.diagnostics, 'Nothing is listed, since the list would not be whole.');
  if (imageMirror && !loaded.fleet.installation) {
    const message = 'a mirror is a setting of the ButlerInstallation, and this fleet has none';
    throw new ButlerError(message, 'declare one in fleet/platform/, or leave --mirror out');
  }
  return listArtifacts(loaded.fleet, { engines: INSTALLERS, imageMirror, kubernetesVersions });
}
