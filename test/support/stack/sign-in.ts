// People who sign in, with the lab's issuer on the test network and the signer as a pod.
import { expect } from 'vitest';
import { type Credential, expectAdminCertificate, expectConfined, expectNoLastingCredential } from '../credentials.js';
import { kubeconfigFor, kubectlOf, serverIn, signIn, statusAt } from '../credentials.js';
import { resource } from '../fleet.js';
import { eventually } from '../lab/index.js';
import { type Issuer, startIssuer } from '../lab/oidc.js';
import { loginOf } from '../running-command.js';
import { GATEWAY } from './network.js';
import type { Stack } from './stack.js';
import { minutes, User } from './user.js';

const [ROOT, GUEST] = ['root@lab.example', 'guest@lab.example'];

export class People {
  private issuer!: Issuer;
  /** A platform admin, and someone who cannot read the repository. */
  private root!: User;
  private guest!: User;

  constructor(private readonly stack: Stack) {}

  private get management() {
    return serverIn(this.stack.user.management.kubeconfig);
  }

  /** Starts the issuer, and gives a file with what the fleet must say of it. */
  async intent() {
    const { user } = this.stack;
    const issuer = (this.issuer = await startIssuer(GATEWAY));
    for (const name of ['root', 'guest']) await issuer.gitea.createUser(name);
    const { url: endpoint, ca: certificateAuthority } = this.management;
    const { spec } = (await user.management.get('butlerconfig', 'butler')) ?? {};
    const oidc = { issuer: issuer.url, clientID: issuer.clientID, caBundle: issuer.ca };
    return user.file('sign-in.yaml', [
      resource('IdentityProvider', 'gitea', { type: 'oidc', oidc }),
      resource('User', 'root', { email: ROOT, isPlatformAdmin: true }),
      resource('ButlerConfig', 'butler', { ...spec, managementCluster: { endpoint, certificateAuthority } }),
    ]);
  }

  /** Once that is merged: copies the authentication file as docs/concepts/security.md says, and signs the admin in. */
  async signInAdmin() {
    const { user, remote } = this.stack;
    const file = async () => (await user.management.get('configmap', 'butler-authentication', 'butler-system')).data;
    await user.management.trust(await eventually(async () => (await file())['config.yaml'], minutes(5)));
    [this.root, this.guest] = [1, 2].map(() => new User({ NODE_EXTRA_CA_CERTS: user.env.NODE_EXTRA_CA_CERTS! }));
    await signIn(this.root, this.issuer, 'root', remote);
    const token = { token: loginOf(this.root).idToken };
    await eventually(async () => expect(await statusAt(this.management, token, '/api/v1/nodes')).toBe(200), minutes(3));
  }

  /** A guest with a grant, and the platform admin, each get in, and what they present is good for nothing else. */
  async expectConfinedTo(cluster: string, namespace: string) {
    const { stack, root, guest, management } = this;
    const { user } = stack;
    await user.change(`butlerctl access grant ${cluster} --user ${GUEST} --role operator --ttl 8h`);
    const binding = () => user.clusters.get(cluster)!.get('clusterrolebinding', 'butler-operator');
    await eventually(async () => expect(await binding()).toBeDefined(), minutes(5));

    const kubeconfig = await kubeconfigFor(root, cluster);
    // On a busy machine the signer can be between leaders.
    const getsIn = (person: User) =>
      eventually(() => kubectlOf(person, kubeconfig).kubectlOrThrow(['get', 'nodes']), minutes(3));
    await getsIn(root);
    await expectConfined({ person: root, name: 'root', role: 'admin', kubeconfig, management });
    await signIn(guest, this.issuer, 'guest', `--kubeconfig ${kubeconfig}`);
    await getsIn(guest);
    await expectConfined({ person: guest, name: 'guest', role: 'operator', kubeconfig, management });

    await expectNoLastingCredential(guest, management, namespace, cluster);
    const status = `/apis/butler.butlerlabs.dev/v1alpha1/namespaces/${namespace}/tenantclusters/${cluster}`;
    const token = { token: loginOf(guest).idToken };
    await eventually(async () => expect(await statusAt(management, token, status)).toBe(200), minutes(3));
  }

  /** It must come from the signer, and not from the CA that this admin could also read. */
  async expectAdminCertificate(cluster: string): Promise<Credential> {
    const credential = await expectAdminCertificate(this.root, cluster, { username: `oidc:${ROOT}`, hours: 1 });
    const requests = await this.stack.user.management.list('certificatesigningrequests');
    expect(requests.map(({ status }) => atob(status?.certificate ?? ''))).toContain(credential.cert);
    expect(await statusAt(this.management, credential)).toBe(401);
    return credential;
  }
}
