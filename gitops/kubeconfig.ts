// Kubeconfigs of our making, as text.
import { parseDocument } from 'yaml';
import { toYamlInOrder } from '../lib/yaml.js';
import { getAt, isMapping, type Mapping } from '../lib/data.js';
import { GROUP } from '../crds/kind.js';
import { ButlerError } from '../lib/errors.js';

export const EXEC_API = 'client.authentication.k8s.io/v1';

/** One context, with a cluster and a user of the same name. */
export interface KubeconfigEntry {
  readonly name: string;
  /** What it leads to. An entry is replaced only by one with the same target. */
  readonly target: string;
  readonly cluster: Mapping;
  readonly user: Mapping;
  readonly namespace?: string;
  /** The context of the same file that reaches the management cluster, for when this one is current. */
  readonly managementContext?: string;
}

type Address = { endpoint: string; certificateAuthority?: string };

export const clusterAt = ({ endpoint, certificateAuthority }: Address): Mapping => ({
  server: endpoint,
  ...(certificateAuthority && { 'certificate-authority-data': Buffer.from(certificateAuthority).toString('base64') }),
});

/** A user whose token comes from `butlerctl credential`, which `program` runs. */
export function userAskingButler(context: string, program: readonly string[] = ['butlerctl']): Mapping {
  const [command, ...args] = [...program, 'credential', context];
  return { exec: { apiVersion: EXEC_API, command, args, interactiveMode: 'Never' } };
}

export const SECTIONS = ['cluster', 'user', 'context'] as const;
type Section = (typeof SECTIONS)[number];

export function itemOf(section: Section, entry: KubeconfigEntry): Mapping {
  const { name, target, namespace, managementContext } = entry;
  const body = section === 'context' ? { cluster: name, user: name, ...(namespace && { namespace }) } : entry[section];
  const extension = { target, ...(section === 'context' && managementContext && { managementContext }) };
  return { name, [section]: { ...body, extensions: [{ name: GROUP, extension }] } };
}

export const listAt = (root: unknown, ...path: string[]): unknown[] => {
  const list = getAt(root, path);
  return Array.isArray(list) ? list : [];
};

export const named = (items: readonly unknown[], name: unknown): unknown =>
  items.find((item) => getAt(item, ['name']) === name);

/** What Butler noted on a cluster, user or context that it wrote. */
export const noteOn = (body: unknown, field: 'target' | 'managementContext'): unknown =>
  getAt(named(listAt(body, 'extensions'), GROUP), ['extension', field]);

export const kubeconfigText = (entry: KubeconfigEntry): string =>
  toYamlInOrder({
    apiVersion: 'v1',
    kind: 'Config',
    ...Object.fromEntries(SECTIONS.map((section) => [`${section}s`, [itemOf(section, entry)]])),
    'current-context': entry.name,
  });

/** Errors name only the place, since the parser's own would quote lines that hold credentials. */
export function parseKubeconfig(path: string, text: string): Mapping {
  const broken = (place: string, why: string): ButlerError =>
    new ButlerError(`${place} is not a kubeconfig: ${why}`, 'repair it, or name another file');
  const document = parseDocument(text);
  const position = document.errors[0]?.linePos?.[0];
  if (document.errors.length > 0)
    throw broken(`${path}:${position?.line}:${position?.col}`, 'it is not one YAML document');
  let data: unknown;
  try {
    data = document.toJS() ?? {};
  } catch {
    throw broken(path, 'an alias leads nowhere');
  }
  if (!isMapping(data) || (data.kind ?? 'Config') !== 'Config') throw broken(path, 'its kind is not Config');
  const odd = SECTIONS.find((section) => !Array.isArray(getAt(data, [`${section}s`]) ?? []));
  if (odd) throw broken(path, `${odd}s is not a list`);
  return data;
}

export interface TenantAccess {
  readonly cluster: Mapping;
  readonly user: Mapping;
}

const only = (body: unknown, fields: readonly string[]): Mapping =>
  Object.fromEntries(
    fields.flatMap((field) => (typeof getAt(body, [field]) === 'string' ? [[field, getAt(body, [field])]] : [])),
  );

/** From Cluster API's Secret. Only data is taken over: a kubeconfig can also name programs to run, and files to send. */
export function accessIn(name: string, entries: Readonly<Record<string, string>> = {}): TenantAccess {
  const data = parseKubeconfig(`Secret ${name}`, Buffer.from(entries.value ?? '', 'base64').toString());
  const contexts = listAt(data, 'contexts');
  const context = getAt(named(contexts, data['current-context']) ?? contexts[0], ['context']);
  const part = (section: string): unknown =>
    getAt(named(listAt(data, `${section}s`), getAt(context, [section])), [section]);
  const access = {
    cluster: only(part('cluster'), ['server', 'certificate-authority-data', 'tls-server-name']),
    user: only(part('user'), ['client-certificate-data', 'client-key-data', 'token']),
  };
  if (access.cluster.server && Object.keys(access.user).length > 0) return access;
  throw new ButlerError(
    `Secret ${name} holds no server with a certificate or token`,
    "a platform admin should check the cluster's control plane",
  );
}
