// Answers the CertificateSigningRequests by which people get into tenant clusters.
import { AS_ADMIN, FOR_CLUSTER, SECONDS, SIGNER } from '../../crds/credentials.js';
import type { SpecOf } from '../../crds/kinds.js';
import type { KubeClient } from '../../kube/client.js';
import { FORBIDDEN } from '../../kube/live/reads.js';
import { pathOf, type Condition, type LiveObject } from '../../kube/objects.js';
import { butlerType } from '../../kube/resource-types.js';
import { readAuthority, refusalOf, SIGNING_REQUEST, type SigningRequest } from '../../kube/signing/certificates.js';
import { signCertificate, type Claims } from '../../kube/signing/x509.js';
import { Cache } from '../runtime/cache.js';
import { DONE, type Controller } from '../runtime/controller.js';
import type { Logger } from '../runtime/log.js';
import { decide, type Refusal } from './decide.js';
import { clusterNamed, readRoster } from './roster.js';

const isOpen = (request?: SigningRequest): request is SigningRequest =>
  request?.spec?.signerName === SIGNER && !request.status?.certificate && !refusalOf(request);

export function signerController(client: KubeClient, log: Logger): Controller {
  const users = new Cache<LiveObject<SpecOf<'User'>>>({ type: butlerType('User') });
  const requests = new Cache<LiveObject & { isOpen?: boolean }>({
    type: SIGNING_REQUEST,
    keep: (request) => ({
      ...SIGNING_REQUEST,
      metadata: { name: request.metadata.name },
      isOpen: isOpen(request as SigningRequest),
    }),
  });

  async function answer({ metadata, spec }: SigningRequest): Promise<Refusal | (Claims & { certificate: string })> {
    const { annotations = {}, creationTimestamp = '' } = metadata;
    const cluster = clusterNamed(annotations[FOR_CLUSTER]);
    if (!cluster || !spec) return { reason: 'NoCluster', message: `${FOR_CLUSTER} must be NAMESPACE/NAME` };
    // The groups on it are those of the time when it was made.
    if (Date.now() - Date.parse(creationTimestamp) > SECONDS.signIn * 1000)
      return { reason: 'TooOld', message: 'the request has waited too long' };
    const { username = '', groups = [], expirationSeconds = SECONDS.admin } = spec;
    const applicant = { username, groups, adminSeconds: annotations[AS_ADMIN] ? expirationSeconds : undefined };
    const disabled = users.all().flatMap((user) => (user.spec?.disabled ? [user.spec.email] : []));
    const claims = decide(applicant, await readRoster(client, cluster), disabled, Date.now());
    if ('reason' in claims) return claims;
    const authority = await readAuthority(client, cluster);
    if (!authority || authority === FORBIDDEN) return { reason: 'NoAuthority', message: 'it has no CA to sign with' };
    return signCertificate(authority, Buffer.from(spec.request, 'base64').toString(), claims).then(
      (certificate) => ({ ...claims, certificate }),
      () => ({ reason: 'BadRequest', message: 'the request must be one PEM block, and nothing else' }),
    );
  }

  return {
    name: 'signer',
    caches: [users, requests],
    keys: () => requests.keys().filter((name) => requests.get(name)?.isOpen),
    subscribe: (enqueue) => requests.onChange((_, after) => after?.isOpen && enqueue(after.metadata.name)),
    async reconcile(name, signal) {
      const request = await client.get<SigningRequest>(SIGNING_REQUEST, { name }, { signal });
      if (!isOpen(request)) return DONE;
      const write = (part: string, from: SigningRequest, status: SigningRequest['status']): Promise<SigningRequest> => {
        const body = { ...from, status: { ...from.status, ...status } };
        return client.request({ method: 'PUT', path: `${pathOf(SIGNING_REQUEST, { name })}/${part}`, body, signal });
      };
      const { conditions = [] } = request.status ?? {};
      const adding = (type: string, why: Refusal): { conditions: Condition[] } => ({
        conditions: [...conditions, { type, status: 'True', ...why }],
      });
      // Anybody else's approval counts for nothing, but it cannot be turned into a denial.
      const isApproved = conditions.some(({ type }) => type === 'Approved');
      const fields = { user: request.spec?.username, cluster: request.metadata.annotations?.[FOR_CLUSTER] };

      const answered = await answer(request);
      if ('reason' in answered) {
        await write(isApproved ? 'status' : 'approval', request, adding(isApproved ? 'Failed' : 'Denied', answered));
        log.info('refused a certificate', { ...fields, reason: answered.reason });
        return DONE;
      }
      const approval = adding('Approved', { reason: 'HasRole', message: "they are on the cluster's roster" });
      const approved = isApproved ? request : await write('approval', request, approval);
      await write('status', approved, { certificate: Buffer.from(answered.certificate).toString('base64') });
      const { groups, notAfter } = answered;
      log.info('signed a certificate', { ...fields, groups: groups.join(), until: notAfter.toISOString() });
      return DONE;
    },
  };
}
