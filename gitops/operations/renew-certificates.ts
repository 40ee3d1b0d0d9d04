import { controlPlaneOf } from '../../constructs/control-planes/index.js';
import { ISSUED_AFTER } from '../../crds/certificate-renewal.js';
import { qualifiedName } from '../../crds/kinds.js';
import type { ClusterSelector } from './find.js';
import { onCluster, type Operation } from './operation.js';
import { requireController, timeAfter } from './once.js';

export const renewCertificates = (selector: ClusterSelector, now: Date): Operation =>
  onCluster(selector, (context, { source, cluster }) => {
    if (controlPlaneOf(cluster).renewsBy === 'restart')
      requireController(context.fleet, "has Steward renew a hosted control plane's certificates");
    const { namespace, name } = cluster.metadata;
    const subject = `the last renewal of cluster ${qualifiedName(cluster.metadata)}`;
    const time = timeAfter(now, cluster.spec.controlPlane.certificatesIssuedAfter, subject);
    context.draft.set(source, ISSUED_AFTER, time);
    return {
      title: `Renew the certificates of cluster ${qualifiedName(cluster.metadata)}`,
      topic: ['certs', namespace, name],
      clusters: [qualifiedName(cluster.metadata)],
    };
  });
