import { KubeError } from '../../kube/index.js';
import { ProviderError } from '../../controllers/machines/index.js';
import { TalosError } from '../../controllers/talos/talosctl.js';
import { ButlerError } from '../../lib/errors.js';

/** What a cluster, a provider or talosctl said is for the user to act on, and no bug of ours. */
export function explained(error: unknown): unknown {
  if (error instanceof ProviderError) return new ButlerError(error.message, error.details.remedy);
  return error instanceof KubeError || error instanceof TalosError ? new ButlerError(error.message) : error;
}
