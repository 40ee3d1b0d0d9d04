import lt from 'semver/functions/lt.js';
import type { Fleet } from '../../apps/fleet.js';
import { versionOf } from '../../apps/releases.js';
import { controlPlaneOf } from '../../constructs/control-planes/index.js';
import { ISSUED_AFTER } from '../../crds/certificate-renewal.js';
import { qualifiedName } from '../../crds/kinds.js';
import { ButlerError } from '../../lib/errors.js';
import { isLater } from '../plan/fields.js';
import { programsOf } from '../releases/installation.js';
import { findLivingCluster, type ClusterSelector } from './find.js';
import type { Operation } from './operation.js';

const FIRST_RENEWING_CONTROLLER = '0.2.0';

/** A fleet without a ButlerInstallation runs the controller by other means. */
function requireController(fleet: Fleet): void {
  if (!fleet.installation) return;
  const subject = "butler-controller has Steward renew a hosted control plane's certificates";
  if (!programsOf(fleet).includes('controller'))
    throw new ButlerError(`${subject}, and it is off`, 'ask a platform admin to switch it on');
  const version = versionOf(fleet.installation.spec, 'controller');
  if (lt(version, FIRST_RENEWING_CONTROLLER))
    throw new ButlerError(`${subject}, which ${version} cannot`, 'ask a platform admin to run `butleradm upgrade`');
}

export const renewCertificates =
  (selector: ClusterSelector, now: Date): Operation =>
  (context) => {
    const { source, cluster } = findLivingCluster(context, selector);
    if (controlPlaneOf(cluster).renewsBy === 'restart') requireController(context.fleet);
    const { namespace, name } = cluster.metadata;
    const [time, last] = [now.toISOString().replace(/\.\d+Z$/, 'Z'), cluster.spec.controlPlane.certificatesIssuedAfter];
    if (isLater(last, time)) {
      const message = `the last renewal of cluster ${qualifiedName(cluster.metadata)} is for ${last}, which is still to come`;
      throw new ButlerError(message, "wait until then, or correct this computer's clock");
    }
    context.draft.set(source, ISSUED_AFTER, time);
    return {
      title: `Renew the certificates of cluster ${qualifiedName(cluster.metadata)}`,
      topic: ['certs', namespace, name],
      clusters: [qualifiedName(cluster.metadata)],
    };
  };
