// Steward's DataStores: whose data they hold, and how a workstation reaches them.
import { groupOf, SECRET, SERVICE, type KubeClient, type LiveObject, type ObjectName } from '../../kube/index.js';
import { getAt, groupBy, isMapping } from '../../lib/data.js';
import { qualifiedName } from '../../crds/kinds.js';
import { messageOf } from '../../lib/errors.js';
import { Etcd, type EtcdAccess } from './etcd/client.js';
import { forwardPort, type Tunnel } from './port-forward.js';

export const STEWARD_GROUP = 'steward.butlerlabs.dev';
export const DATA_STORE = { apiVersion: `${STEWARD_GROUP}/v1alpha1`, kind: 'DataStore' };

interface Content {
  readonly content?: string;
  readonly secretReference?: ObjectName & { readonly keyPath: string };
}

export type DataStore = LiveObject<{
  readonly driver: string;
  readonly endpoints: readonly string[];
  readonly tlsConfig?: {
    readonly certificateAuthority: { readonly certificate: Content };
    readonly clientCertificate?: { readonly certificate: Content; readonly privateKey: Content };
  };
}>;

type TenantControlPlane = LiveObject<
  { dataStore?: string; dataStoreSchema?: string; dataStoreOverrides?: { dataStore?: string }[] },
  {
    storage?: { dataStoreName?: string; setup?: { schema?: string } };
    kubernetesResources?: { version?: { status?: string } };
  }
>;

/** One hosted control plane's share of one datastore. */
export interface Tenant {
  readonly cluster: string;
  readonly datastore: string;
  /** What all its keys start with. */
  readonly prefix: string;
  /** Its API server has run, so no keys there would mean a lost cluster. */
  readonly needsData: boolean;
}

const isOfSteward = (object: LiveObject, kind: string): boolean =>
  object.kind === kind && groupOf(object) === STEWARD_GROUP;
export const isDataStore = (object: LiveObject): object is DataStore => isOfSteward(object, DATA_STORE.kind);
export const dataStoresIn = (objects: readonly LiveObject[]): DataStore[] => objects.filter(isDataStore);
export const isHostedControlPlane = (object: LiveObject): object is TenantControlPlane =>
  isOfSteward(object, 'TenantControlPlane');

/** Its chart makes it again, with a new etcd and new certificates. */
export const isFromChart = (object: LiveObject): boolean =>
  isDataStore(object) && object.metadata.labels?.['app.kubernetes.io/managed-by'] === 'Helm';

export function secretsNamedIn(value: unknown): ObjectName[] {
  if (!isMapping(value)) return [];
  return value.secretReference ? [value.secretReference as ObjectName] : Object.values(value).flatMap(secretsNamedIn);
}

function sharesOf({ metadata, spec = {}, status = {} }: TenantControlPlane): Tenant[] {
  const cluster = qualifiedName(metadata);
  const schema = status.storage?.setup?.schema ?? spec.dataStoreSchema ?? cluster.replace(/[-/]/g, '_');
  const main = status.storage?.dataStoreName ?? spec.dataStore;
  const state = status.kubernetesResources?.version?.status ?? 'Provisioning';
  const hasRun = state !== 'Provisioning' && !metadata.deletionTimestamp;
  const all = new Set([main, ...(spec.dataStoreOverrides ?? []).map(({ dataStore }) => dataStore)]);
  return [...all].flatMap((datastore) =>
    datastore ? { cluster, datastore, prefix: `/${schema}/`, needsData: hasRun && datastore === main } : [],
  );
}

export const tenantsByDatastore = (objects: readonly LiveObject[]): Map<string, Tenant[]> =>
  groupBy(objects.filter(isHostedControlPlane).flatMap(sharesOf), ({ datastore }) => datastore);

export const prefixOf = (key: Buffer): string => key.toString('utf8', 0, key.indexOf('/', 1) + 1);

async function bytesOf(client: KubeClient, { content, secretReference }: Content): Promise<Buffer> {
  if (!secretReference || content) return Buffer.from(content ?? '', 'base64');
  const value = getAt(await client.get(SECRET, secretReference), ['data', secretReference.keyPath]);
  if (typeof value === 'string') return Buffer.from(value, 'base64');
  throw new Error(`there is no ${secretReference.keyPath} in Secret ${qualifiedName(secretReference)}`);
}

async function tlsOf(client: KubeClient, { spec }: DataStore): Promise<EtcdAccess['tls']> {
  if (!spec?.tlsConfig) return undefined;
  const { certificateAuthority, clientCertificate: own } = spec.tlsConfig;
  return {
    authority: await bytesOf(client, certificateAuthority.certificate),
    certificate: own && (await bytesOf(client, own.certificate)),
    key: own && (await bytesOf(client, own.privateKey)),
  };
}

interface Port {
  readonly name?: string;
  readonly port: number;
}

interface EndpointSlice {
  readonly ports?: readonly Port[] | null;
  readonly endpoints?:
    readonly { hostname?: string; conditions?: { ready?: boolean }; targetRef?: ObjectName }[] | null;
}

const SERVICE_HOST = /^(?:([^.]+)\.)?([^.]+)\.([^.]+)\.svc(?:\.|$)/;

/** A Service's name, or a pod's under it, means nothing outside the cluster. Any other host is dialled as it is. */
async function tunnelTo(client: KubeClient, host: string, port: number): Promise<Tunnel | undefined> {
  const [, hostname, name, namespace] = SERVICE_HOST.exec(host) ?? [];
  if (!name) return undefined;
  const service = await client.get<LiveObject<{ ports?: Port[] }>>(SERVICE, { name, namespace });
  const portName = service?.spec?.ports?.find((each) => each.port === port)?.name ?? '';
  const { items } = await client.list<EndpointSlice>(
    { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice' },
    { namespace, labelSelector: `kubernetes.io/service-name=${name}` },
  );
  for (const { endpoints, ports } of items) {
    const pod = endpoints?.find((each) => (hostname ? each.hostname === hostname : each.conditions?.ready !== false));
    const podPort = hostname ? port : ports?.find((each) => (each.name ?? '') === portName)?.port;
    if (pod?.targetRef && podPort) return forwardPort(client, { name: pod.targetRef.name, namespace }, podPort);
  }
  throw new Error('no pod is behind it');
}

export interface DatastoreConnection {
  readonly etcd: Etcd;
  close(): void;
}

/** To the first member that answers a read, which takes a quorum: so it is not one that has fallen behind. */
export async function connectToDatastore(client: KubeClient, store: DataStore): Promise<DatastoreConnection> {
  if (store.spec?.driver !== 'etcd') throw new Error(`its driver is ${store.spec?.driver}, and Butler reads only etcd`);
  const tls = await tlsOf(client, store);
  const failures: string[] = [];
  for (const endpoint of store.spec.endpoints) {
    let tunnel: Tunnel | undefined;
    let etcd: Etcd | undefined;
    const close = (): void => {
      etcd?.close();
      tunnel?.close();
    };
    try {
      const [, host = '', port] = /^\[?(.*?)\]?:(\d+)$/.exec(endpoint) ?? [];
      if (!port) throw new Error('it is not host:port');
      tunnel = await tunnelTo(client, host, Number(port));
      etcd = new Etcd({ address: tunnel?.address ?? `dns:${endpoint}`, host, tls });
      await etcd.get('health');
      return { etcd, close };
    } catch (error) {
      failures.push(`${endpoint}: ${tunnel?.failure() ?? messageOf(error)}`);
      close();
    }
  }
  throw new Error(`no member answers (${failures.join('; ')})`);
}
