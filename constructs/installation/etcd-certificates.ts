// The hook of Steward's etcd chart that issues certificates. The chart's own issues them once, for one year.
import type { PodPatch, PodSpec } from '../upstream/kubernetes.js';

/** The authority's key lies in the same Secret, so a shorter life would protect nothing. */
const LIFE = `${100 * 8760}h`;
const RENEW_WITHIN_YEARS = 10;

const profile = (...purposes: string[]): { expiry: string; usages: string[] } => ({
  expiry: LIFE,
  usages: ['signing', 'key encipherment', ...purposes],
});
const SIGNING = JSON.stringify({
  signing: {
    default: { expiry: LIFE },
    profiles: { member: profile('server auth', 'client auth'), client: profile('client auth') },
  },
});

/**
 * For bash and cfssl. A renewed authority keeps its key and name, so old and new certificates trust each other while
 * the members restart, and those that Steward has signed for its tenants stay good.
 */
const ISSUE = `set -euo pipefail
lasts() {
  [[ -s $1 && $(cfssl certinfo -cert "$1") =~ \\"not_after\\":\\ \\"([0-9]{4}) ]] &&
    (( BASH_REMATCH[1] > $(printf '%(%Y)T' -1) + ${RENEW_WITHIN_YEARS} ))
}
if lasts members/ca.crt && lasts members/server.pem && lasts members/peer.pem && lasts client/tls.crt; then exit 0; fi
request=$(<csr/ca-csr.json)
echo '{"ca":{"expiry":"${LIFE}"},'"\${request#*\\{}" > certs/ca-csr.json
echo '${SIGNING}' > certs/signing.json
if [[ -s members/ca.key ]]; then
  cfssl gencert -initca -ca-key members/ca.key certs/ca-csr.json | cfssljson -bare certs/ca
  cat members/ca.key > certs/ca-key.pem
  : > certs/renewed
else
  cfssl gencert -initca certs/ca-csr.json | cfssljson -bare certs/ca
fi
for each in peer:member server:member root-client:client; do
  cfssl gencert -ca certs/ca.pem -ca-key certs/ca-key.pem -config certs/signing.json -profile "\${each#*:}" \\
    "csr/\${each%:*}-csr.json" | cfssljson -bare "certs/\${each%:*}"
done
`;

/** For any POSIX shell and kubectl. A new authority is only ever created, so it cannot replace one that is in use. */
const store = (members: string, client: string): string => `set -eu
cd certs
if [ ! -s ca.pem ]; then echo 'The certificates need no renewal'; exit 0; fi
kubectl create secret generic ${members} --dry-run=client -o json --from-file=ca.crt=ca.pem --from-file=ca.key=ca-key.pem \\
  --from-file=peer.pem --from-file=peer-key.pem --from-file=server.pem --from-file=server-key.pem > members.json
kubectl create secret tls ${client} --dry-run=client -o json --cert=root-client.pem --key=root-client-key.pem > client.json
if [ -e renewed ]; then kubectl apply --server-side --force-conflicts -f members.json; else kubectl create -f members.json; fi
kubectl apply --server-side --force-conflicts -f client.json
`;

/** A patch of that Job, for the etcd of this name. It issues what is missing, and renews what would end soon. */
export function etcdCertificatesPatch(etcd: string): PodPatch {
  const secrets = { members: `${etcd}-certs`, client: `${etcd}-root-client-certs` };
  const pod: PodSpec = {
    initContainers: [
      {
        name: 'cfssl',
        workingDir: '/',
        command: ['bash', '-c', ISSUE],
        volumeMounts: Object.keys(secrets).map((name) => ({ name, mountPath: `/${name}`, readOnly: true })),
      },
    ],
    containers: [{ name: 'kubectl', workingDir: '/', args: [store(secrets.members, secrets.client)] }],
    volumes: Object.entries(secrets).map(([name, secretName]) => ({ name, secret: { secretName, optional: true } })),
  };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: '.*-setup-1' }, spec: { template: { spec: pod } } };
}
