import { NAMESPACES_GENERATOR } from '../../../constructs/engines/flux-artifacts.js';
import { FLEET_SOURCE } from '../../../constructs/upstream/flux.js';
import { qualifiedName } from '../../../crds/kinds.js';
import { diagnose } from '../../../management/live/diagnose.js';
import type { ClusterName, Diagnosis, LinkState } from '../../api.js';
import { censored } from '../censor.js';
import type { Context } from '../context.js';
import { notFound } from '../failure.js';
import type { Viewer } from '../viewer.js';
import { mayReadFailures } from './fleet.js';

/** These serve the whole fleet, so their failures can name other teams. */
const FLEET_WIDE = [`${FLEET_SOURCE.kind} `, `${NAMESPACES_GENERATOR.kind} ${NAMESPACES_GENERATOR.metadata.name}:`];

/** What `butlerctl cluster diagnose` tells. */
export async function diagnosisOf(cluster: ClusterName, viewer: Viewer, context: Context): Promise<Diagnosis> {
  const { base, loaded, clusters } = context.store.state;
  const entry = clusters.get(qualifiedName(cluster));
  if (!entry) throw notFound('such cluster in Git');
  // The list of its proposals may hold other teams' too.
  const { links, cause } = await diagnose({ loaded, snapshot: base }, { ...entry, proposals: [] }, context.live.reach);
  const shown = (link: LinkState): LinkState => {
    const isOfSource = FLEET_WIDE.some((start) => link.message?.startsWith(start)) && !mayReadFailures(viewer, context);
    const message = isOfSource ? 'It cannot read the repository' : link.message && censored(link.message, viewer);
    return { ...link, message, event: link.event && censored(link.event, viewer) };
  };
  return { cluster: qualifiedName(cluster), links: links.map(shown), cause: cause && shown(cause) };
}
