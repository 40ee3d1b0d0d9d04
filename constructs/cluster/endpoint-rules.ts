// What the API server's address and the names in its certificate must be.
import { address as ipv4, dnsName } from '../../crds/fields.js';
import type { Problem } from '../../lib/problem.js';
import type { Cluster } from '../model/cluster.js';
import { refusedUpstream } from '../upstream/limits.js';
import { unroutableIn } from './inner-networks.js';

const AT = ['spec', 'controlPlane'];

const isSubjectName = (name: string): boolean =>
  ipv4.safeParse(name).success ||
  (name.length <= Number(dnsName.maxLength) && dnsName.safeParse(name.replace(/^\*\./, '')).success);

export function* endpointProblems({ spec }: Cluster): Generator<Problem> {
  const { address, certSANs = [], type } = spec.controlPlane;
  const unroutable = address && unroutableIn({ start: address, end: address });
  if (unroutable) {
    yield {
      path: [...AT, 'address'],
      message: `an API server cannot be reached at ${address}, which is one of ${unroutable}`,
      help: "use a free address of the machines' network",
      ...refusedUpstream(['address', address]),
    };
  }
  for (const [index, name] of certSANs.entries()) {
    const lower = name.toLowerCase();
    // kubeadm puts a name in lower case before it checks it, and Steward does not.
    if (isSubjectName(type === 'hosted' ? name : lower)) continue;
    yield {
      path: [...AT, 'certSANs', index],
      message: `${name} cannot be a name in the API server's certificate`,
      help: isSubjectName(lower)
        ? `write ${lower}`
        : 'use at most 253 characters, with a letter or digit on both sides of every dot',
      ...refusedUpstream(['certSANs', name]),
    };
  }
}
