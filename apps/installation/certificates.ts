import type { WithSpec } from '../../constructs/manifest.js';
import type { InstallationSpec } from '../../crds/butler-installation.js';
import type { Mapping } from '../../lib/data.js';
import type { Path } from '../../lib/problem.js';
import type { InstallationLayer } from '../fleet.js';
import { chartRelease } from './charts.js';
import { refuseRepeats } from './check.js';
import { ingressClassOf } from './ingress.js';
import type { Context } from './model.js';
import { isPresent } from './parts.js';

type Issuer = NonNullable<NonNullable<InstallationSpec['certManager']>['issuers']>[number];

/** A ClusterIssuer's spec has one of these. */
interface IssuerSettings {
  readonly acme: { email?: string; server: string; privateKeySecretRef: { name: string }; solvers: readonly Mapping[] };
  readonly ca: { secretName?: string };
  readonly selfSigned: Record<string, never>;
}

const LETS_ENCRYPT = 'https://acme-v02.api.letsencrypt.org/directory';
const TYPE_OF_FIELD = { email: 'acme', server: 'acme', solvers: 'acme', secretRef: 'ca' } as const;

function checkIssuer(context: Context, issuer: Issuer, path: Path): void {
  const { refuse } = context;
  for (const [field, type] of Object.entries(TYPE_OF_FIELD)) {
    if (issuer.type === type || !(field in issuer)) continue;
    refuse([...path, field], `${field} is only for an issuer of type ${type}`, 'remove it');
  }
  if (issuer.type === 'ca' && !issuer.secretRef) refuse(path, 'a CA issuer has no key to sign with', 'add secretRef');
  if (issuer.type === 'acme' && !issuer.solvers && !isPresent(context, 'ingress')) {
    refuse(path, 'HTTP-01 challenges cannot be answered while ingress is off', 'switch it on, or give solvers');
  }
}

function clusterIssuer(context: Context, issuer: Issuer): WithSpec<'ClusterIssuer', Partial<IssuerSettings>> {
  const { name, type, email, server = LETS_ENCRYPT, secretRef } = issuer;
  const { solvers = [{ http01: { ingress: { ingressClassName: ingressClassOf(context) } } }] } = issuer;
  const settings: IssuerSettings = {
    acme: { email, server, privateKeySecretRef: { name: `${name}-account` }, solvers },
    ca: { secretName: secretRef?.name },
    selfSigned: {},
  };
  const spec = { [type]: settings[type] };
  return { apiVersion: 'cert-manager.io/v1', kind: 'ClusterIssuer', metadata: { name }, spec };
}

export function certificateLayers(context: Context): InstallationLayer[] {
  const { certManager } = context.parts;
  const issuers = context.spec.certManager?.issuers ?? [];
  const path = ['certManager', 'issuers'];
  if (issuers.length > 0 && !isPresent(context, 'certManager')) {
    context.refuse(path, 'issuers need cert-manager, which is off', 'remove them, or set certManager.external');
  }
  refuseRepeats(context, path, issuers, 'name');
  for (const [index, issuer] of issuers.entries()) checkIssuer(context, issuer, [...path, index]);
  const releases = certManager && [chartRelease(context, 'cert-manager', certManager)];
  const objects = issuers.map((issuer) => clusterIssuer(context, issuer));
  return [
    { name: 'cert-manager', after: ['cilium'], isKept: true, releases },
    // An ACME server that is down must hold nothing back.
    { name: 'issuers', after: ['cert-manager'], isOptional: true, objects },
  ];
}
