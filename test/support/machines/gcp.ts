// Compute Engine v1, after its discovery document and its pages on errors and on service accounts. A 200 means only
// that a call was accepted.
import { generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import { Refusal, router, startFront, type Authority, type Call } from './front.js';
import { Clock, fields, nextAddress, strayFields, type Site } from './site.js';

const PROJECT = 'projects/example-project';
const ZONES = ['europe-west1-d', 'europe-west1-b', 'europe-west1-c'];
const IMAGE = `${PROJECT}/global/images/talos`;
const NETWORK = `${PROJECT}/global/networks/platform`;
const SUBNET = `${PROJECT}/regions/europe-west1/subnetworks/machines`;
const ACCOUNT = 'butler@example-project.iam.gserviceaccount.com';

const INSTANCE_SHAPE = {
  ...fields('name machineType labels description serviceAccounts'),
  tags: fields('items'),
  metadata: { items: [fields('key value')] },
  networkInterfaces: [{ ...fields('network subnetwork'), accessConfigs: [fields('name type')] }],
  disks: [
    { ...fields('boot autoDelete'), initializeParams: fields('diskName diskSizeGb diskType sourceImage labels') },
  ],
};

const errorOf = (code: number, reason: string, message: string) => ({
  status: code,
  body: { error: { code, message, errors: [{ message, domain: 'global', reason }] } },
});
function refuse(code: number, reason: string, message: string): never {
  throw new Refusal(errorOf(code, reason, message));
}

const newKey = () => generateKeyPairSync('rsa', { modulusLength: 2048 });

export async function startGcp(authority: Authority) {
  const clock = new Clock();
  const { privateKey, publicKey } = newKey();
  const resources = new Map<string, any>();
  const operations = new Map<string, any>();
  const members = new Set<string>();
  let failure: object | undefined;

  const link = (path: string) => `https://www.googleapis.com/compute/v1/${path}`;
  const found = (path: string) =>
    resources.get(path) ?? refuse(404, 'notFound', `The resource '${path}' was not found`);
  const under = (prefix: string) => [...resources].filter(([path]) => path.includes(prefix)).map(([, each]) => each);
  const store = (path: string, resource: object = {}) =>
    resources
      .set(path, { ...resource, name: path.split('/').at(-1), id: randomUUID(), selfLink: link(path), path })
      .get(path);

  /** `begin` gives the rest of the work, which gives the error if there is one. A known request id begins nothing. */
  function operation({ query }: Call, zone: string, target: string, begin: () => () => any) {
    const clientOperationId = query.get('requestId') ?? undefined;
    const earlier =
      clientOperationId && [...operations.values()].find((each) => each.clientOperationId === clientOperationId);
    if (earlier) return { body: earlier };
    const finish = begin();
    const name = `operation-${randomUUID()}`;
    const selfLink = link(`${PROJECT}/zones/${zone}/operations/${name}`);
    const operationType = resources.get(target)?.status === 'PROVISIONING' ? 'insert' : 'other';
    const body = { name, selfLink, targetLink: link(target), status: 'RUNNING', operationType, clientOperationId };
    operations.set(name, body);
    clock.later(() => {
      const error = finish();
      Object.assign(body, { status: 'DONE', error: error && { errors: [error] } });
    });
    return { body };
  }

  function insert(call: Call, zone: string) {
    const body = JSON.parse(call.text);
    const path = `${PROJECT}/zones/${zone}/instances/${body.name}`;
    const [nic] = body.networkInterfaces;
    const badLabel = Object.entries(body.labels).find(
      (pair) => !/^[a-z][-\w]{0,62},[-\w]{0,63}$/.test(pair.join()) || /[A-Z]/.test(pair.join()),
    );
    const [stray = badLabel?.[0]] = strayFields(body, INSTANCE_SHAPE);
    if (stray || !body.machineType.includes(`zones/${zone}/machineTypes/`))
      refuse(400, 'invalid', `Invalid value for field '${stray}'`);
    for (const used of [body.disks[0].initializeParams.sourceImage, nic.network, nic.subnetwork ?? SUBNET]) found(used);
    return operation(call, zone, path, () => {
      if (resources.has(path)) refuse(409, 'alreadyExists', `The resource '${path}' already exists`);
      const instance = store(path, { ...body, status: 'PROVISIONING' });
      return () => {
        const error = failure;
        failure = undefined;
        if (error) return (resources.delete(path), error);
        instance.disks.forEach((disk: any, index: number) => {
          const { diskName = `${body.name}-${index}`, labels } = disk.initializeParams;
          disk.path = store(`${PROJECT}/zones/${zone}/disks/${diskName}`, {
            labels,
            users: [link(path)],
            status: 'READY',
          }).path;
        });
        nic.networkIP = nextAddress();
        for (const access of nic.accessConfigs ?? []) access.natIP = nextAddress();
        instance.status = 'RUNNING';
      };
    });
  }

  function remove(call: Call, zone: string, kind: string, name: string) {
    const path = `${PROJECT}/zones/${zone}/${kind}/${name}`;
    return operation(call, zone, path, () => {
      const resource = found(path);
      if (resource.users?.length) refuse(400, 'resourceInUseByAnotherResource', `'${path}' is in use`);
      if (resource.status === 'PROVISIONING') refuse(400, 'resourceNotReady', `The resource '${path}' is not ready`);
      resource.status = kind === 'disks' ? 'DELETING' : 'STOPPING';
      return () => {
        if (!resources.delete(path)) return { code: 'RESOURCE_NOT_FOUND', message: `'${path}' was not found` };
        members.delete(path);
        for (const { path, autoDelete } of resource.disks ?? []) {
          if (autoDelete) resources.delete(path);
          else resources.get(path).users = undefined;
        }
      };
    });
  }

  /** A page is cut before the filter is applied, so one may be empty and yet not the last. */
  function list({ query }: Call, zone: string, kind: string) {
    const [, key, value] = /^labels\.([-\w]+) ?= ?"?([-\w]+)"?$/.exec(query.get('filter') ?? '') ?? [];
    const [all, from] = [under(`/zones/${zone}/${kind}/`).reverse(), Number(query.get('pageToken') ?? 0)];
    const items = all.slice(from, from + 50).filter(({ labels }) => !key || labels?.[key] === value);
    const nextPageToken = from + 50 < all.length ? String(from + 50) : undefined;
    return { body: { items: items.length > 0 ? items : undefined, nextPageToken } };
  }

  function token({ text }: Call) {
    const form = new URLSearchParams(text);
    const [header, claims = '', signature = ''] = form.get('assertion')!.split('.');
    const { iss, aud, scope, exp, iat } = JSON.parse(Buffer.from(claims, 'base64url').toString());
    const isValid =
      form.get('grant_type') === 'urn:ietf:params:oauth:grant-type:jwt-bearer' &&
      verify('RSA-SHA256', Buffer.from(`${header}.${claims}`), publicKey, Buffer.from(signature, 'base64url')) &&
      [iss, aud].join() === [ACCOUNT, `${front.url}/token`].join() &&
      /auth\/(compute|cloud-platform)$/.test(scope) &&
      exp - iat <= 3600 &&
      exp * 1000 > Date.now();
    return isValid
      ? { body: { access_token: 'gcp-token', expires_in: 3599, token_type: 'Bearer' } }
      : { status: 400, body: { error: 'invalid_grant', error_description: 'Invalid JWT Signature.' } };
  }

  const zonal = `/compute/v1/${PROJECT}/zones/*`;
  const route = router(
    {
      [`POST ${zonal}/instances`]: insert,
      [`POST ${zonal}/instances/*/start`]: (call, zone, name) => {
        const instance = found(`${PROJECT}/zones/${zone}/instances/${name}`);
        return operation(call, zone, instance.path, () => () => void (instance.status = 'RUNNING'));
      },
      [`POST ${zonal}/instanceGroups/*/addInstances`]: (call, zone, name) => {
        const group = found(`${PROJECT}/zones/${zone}/instanceGroups/${name}`);
        const { path } = found(JSON.parse(call.text).instances[0].instance.replace(link(''), ''));
        if (members.has(path)) refuse(400, 'memberAlreadyExists', `'${path}' is already a member`);
        return operation(call, zone, group.path, () => () => {
          if (group.subnetwork && group.subnetwork !== SUBNET)
            return { code: 'WRONG_SUBNETWORK', message: `'${path}' is not in the subnetwork of the group` };
          members.add(path);
        });
      },
      [`POST ${zonal}/instanceGroups/*/listInstances`]: () => ({
        body: { items: [...members].map((path) => ({ instance: link(path) })) },
      }),
      [`GET ${zonal}/operations/*`]: (_, _zone, name) => ({ body: operations.get(name) ?? found(name) }),
      [`GET ${zonal}/*`]: list,
      [`DELETE ${zonal}/*/*`]: remove,
    },
    ({ path }) => ({ body: found(path.replace('/compute/v1/', '')) }),
  );
  const front = await startFront(authority, (call) => {
    if (call.path === '/token') return token(call);
    if (/\/instances\/\d+[-a-z]/.test(call.path)) return errorOf(400, 'invalid', "Invalid value for field 'instance'");
    return call.headers.authorization === 'Bearer gcp-token'
      ? route(call)
      : errorOf(401, 'authError', 'Invalid Credentials');
  });

  const keyFile = (key: typeof privateKey) => ({
    credentials: JSON.stringify({
      ...{ type: 'service_account', client_email: ACCOUNT, token_uri: `${front.url}/token`, private_key_id: '1' },
      private_key: key.export({ type: 'pkcs8', format: 'pem' }),
    }),
  });
  const site = {
    front,
    resources,
    settings: {
      ...{ endpoint: front.url, caBundle: front.ca, projectID: 'example-project', region: 'europe-west1' },
      ...{ network: 'platform', subnetwork: 'machines' },
    },
    credentials: keyFile(privateKey),
    image: 'talos',
    instanceType: 'n2-standard-4',
    loadBalancer: { name: 'control-plane', members: () => members.size },
    wrong: { credentials: keyFile(newKey().privateKey), image: 'absent', network: { subnetwork: 'absent' } },
    throttled: errorOf(403, 'rateLimitExceeded', 'Rate Limit Exceeded'),
    isWrite: ({ method, path }: Call) => method !== 'GET' && !/\/(token|listInstances)$/.test(path),
    tick: clock.tick,
    reset() {
      for (const each of [resources, operations, members]) each.clear();
      clock.reset();
      failure = undefined;
      store(`${PROJECT}/regions/europe-west1`, { zones: ZONES.map((zone) => link(`${PROJECT}/zones/${zone}`)) });
      store(IMAGE, { status: 'READY' });
      store(NETWORK);
      store(SUBNET, { network: link(NETWORK) });
      for (const zone of ZONES) store(`${PROJECT}/zones/${zone}/instanceGroups/control-plane`);
    },
    machines: () =>
      under('/instances/').map(({ name, status, machineType, labels, disks = [], networkInterfaces, metadata }) => ({
        ...{
          name,
          isRunning: status === 'RUNNING',
          instanceType: machineType?.split('/').at(-1),
          labels: JSON.stringify(labels),
        },
        disksGB: disks.map(({ initializeParams }: any) => Number(initializeParams.diskSizeGb)),
        address: networkInterfaces?.[0].networkIP,
        publicAddress: networkInterfaces?.[0].accessConfigs?.[0].natIP,
        userData: metadata?.items?.find(({ key }: any) => key === 'user-data')?.value,
      })),
    inventory: () => [...under('/instances/'), ...under('/disks/')].map(({ path }) => path),
    addForeign: (name: string) => store(`${PROJECT}/zones/${ZONES[0]}/instances/${name}`, { status: 'TERMINATED' }),
    // Its disks are set to outlive it, so they have to be looked for.
    crowd(name: string) {
      const [{ disks, path }] = under(`/instances/${name}`);
      for (const disk of disks) disk.autoDelete = false;
      for (let count = 0; count < 60; count++) store(`${path.replace('instances', 'disks')}-other-${count}`);
    },
    failNext(cause: string) {
      failure =
        cause === 'quota'
          ? { code: 'QUOTA_EXCEEDED', message: "Quota 'N2_CPUS' exceeded. Limit: 8.0 in region europe-west1." }
          : { code: 'ZONE_RESOURCE_POOL_EXHAUSTED', message: 'The zone does not have enough resources available.' };
    },
  };
  return site satisfies Site;
}
