// People's credentials, tried at real API servers. The lab and the stack tier share these checks.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import type { Scratch } from './cli.js';
import { eventually, labEnv, output } from './lab/index.js';
import { kubectlFor } from './lab/kubectl.js';
import type { Issuer } from './lab/oidc.js';
import { loginOf, start } from './running-command.js';

export interface Server {
  readonly url: string;
  readonly ca: string;
}

export interface Credential {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
}

const read = (kubeconfig: string) => parse(readFileSync(kubeconfig, 'utf8'));

export function serverIn(kubeconfig: string): Server {
  const [{ cluster }] = read(kubeconfig).clusters;
  return { url: cluster.server, ca: atob(cluster['certificate-authority-data']) };
}

/** What kubectl presents with this kubeconfig, which is all that the cluster's admins could capture. */
export async function credentialIn(kubeconfig: string, { env }: Scratch): Promise<Credential> {
  const [{ user }] = read(kubeconfig).users;
  if (!user.exec) return { cert: atob(user['client-certificate-data']), key: atob(user['client-key-data']) };
  const { status } = JSON.parse(await output(user.exec.command, user.exec.args, { env }));
  return { token: status.token, cert: status.clientCertificateData, key: status.clientKeyData };
}

/** 200 for anyone whom the server knows, and otherwise 401. kubectl would not even send a foreign certificate. */
export async function statusAt({ url, ca }: Server, { token, cert, key }: Credential, path = '/apis') {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const [response] = await once(request(url + path, { ca, cert, key, headers, agent: false }).end(), 'response');
  return response.resume().statusCode;
}

export const endOf = ({ cert }: Credential) => Date.parse(new X509Certificate(cert!).validTo);

export const kubectlOf = ({ env }: Scratch, kubeconfig: string) =>
  kubectlFor({ ...env, PATH: labEnv.PATH, KUBECONFIG: kubeconfig });

export const whoami = async (person: Scratch, kubeconfig: string) =>
  JSON.parse(await kubectlOf(person, kubeconfig).kubectlOrThrow(['auth', 'whoami', '--output=json'])).status.userInfo;

/** `how` is the repository's URL, or other arguments of `login`. */
export async function signIn(person: Scratch, issuer: Issuer, name: string, how: string) {
  const login = start(person, `login ${how}`, { BROWSER: 'true' });
  await fetch(await issuer.approve(await login.says(/https:\S+\/authorize\S+/), name));
  const ended = await login.ended;
  expect(ended).toMatchObject({ status: 0 });
  return ended;
}

export async function kubeconfigFor(person: Scratch, cluster: string, ...flags: string[]) {
  const path = join(person.folder, `${cluster}${flags.includes('--admin') ? '-admin' : '-own'}.kubeconfig`);
  await person.ok(`butlerctl cluster kubeconfig ${cluster}`, ...flags, '-o', path);
  return path;
}

interface Confinement {
  readonly person: Scratch;
  readonly name: string;
  readonly role: string;
  readonly kubeconfig: string;
  readonly management: Server;
  readonly otherTenants?: readonly Server[];
}

/** The person's kubeconfig works at its tenant, and neither cluster can use what it is sent anywhere else. */
export async function expectConfined({ person, name, role, kubeconfig, management, otherTenants = [] }: Confinement) {
  const { username, groups } = await whoami(person, kubeconfig);
  expect(username).toBe(`oidc:${name}@lab.example`);
  expect(groups.filter((group: string) => !group.startsWith('oidc:'))).toEqual([
    `butler:${role}`,
    'system:authenticated',
  ]);
  // The controller manager fills the roles view and edit in.
  await eventually(() => kubectlOf(person, kubeconfig).kubectlOrThrow(['get', 'namespaces']));

  const [tenant, certificate] = [serverIn(kubeconfig), await credentialIn(kubeconfig, person)];
  expect(certificate.token).toBeUndefined();
  expect(endOf(certificate) - Date.now()).toBeLessThanOrEqual(5 * 60_000);
  for (const other of [management, ...otherTenants]) expect(await statusAt(other, certificate)).toBe(401);

  const token = { token: loginOf(person).idToken };
  expect(await statusAt(management, token)).toBe(200);
  for (const each of [tenant, ...otherTenants]) expect(await statusAt(each, token)).toBe(401);
}

/** Runs `cluster kubeconfig --admin`. Gives its credential, which has every right, in that name, for so long. */
export async function expectAdminCertificate(
  person: Scratch,
  cluster: string,
  { username, hours, flags = [] }: { username: string; hours: number; flags?: string[] },
) {
  const asked = Date.now();
  const kubeconfig = await kubeconfigFor(person, cluster, '--admin', ...flags);
  const credential = await credentialIn(kubeconfig, person);
  const start = endOf(credential) - hours * 3_600_000;
  // A certificate's times are whole seconds.
  expect(start).toBeGreaterThan(asked - 1000);
  expect(start).toBeLessThanOrEqual(Date.now());
  const known = await whoami(person, kubeconfig);
  expect(known.username).toBe(username);
  expect(known.groups).not.toContain('system:masters');
  expect((await kubectlOf(person, kubeconfig).kubectlOrThrow(['auth', 'can-i', '*', '*'])).trim()).toBe('yes');
  return credential;
}

/** At the management cluster, as the person. */
export async function expectNoLastingCredential(person: Scratch, management: Server, namespace: string, name: string) {
  for (const secret of [`${name}-kubeconfig`, `${name}-ca`]) {
    const path = `/api/v1/namespaces/${namespace}/secrets/${secret}`;
    expect(await statusAt(management, { token: loginOf(person).idToken }, path)).toBe(403);
  }
}
