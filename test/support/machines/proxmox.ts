// Proxmox VE 9, after its API viewer's schema and qemu-server's source. Nearly every refusal is a 500 whose reason is in
// the status line, and what a worker finds wrong shows only in its task.
import { hash } from 'node:crypto';
import { Refusal, router, startFront, type Authority, type Call } from './front.js';
import { Clock, nextAddress, type Site } from './site.js';

interface Guest {
  node: string;
  config: Record<string, any>;
  isRunning?: boolean;
  address?: string;
  /** The cluster's list learns a name from the statistics daemon, a while after the rest. */
  isInStatistics?: boolean;
}

const NODES = ['pve1', 'pve2'];
const TOKEN = { token: 'butler@pve!machines', secret: '7c1d0e52-proxmox-secret' };
const DRIVE = /^(scsi|virtio|sata|ide)\d+$/;
const CONFIG_KEYS =
  /^(agent|balloon|boot|cores|cpu|description|digest|memory|name|onboot|protection|sockets|tags|vcpus|(net|scsi|virtio|sata|ide)\d+)$/;

function die(statusText: string, status = 500, errors?: object): never {
  throw new Refusal({ status, statusText, body: { data: null, errors } });
}

function parameters(call: Call, allowed: RegExp) {
  const given = Object.fromEntries([...call.query, ...new URLSearchParams(call.text)]);
  if (call.method === 'DELETE' && call.text) die("Unexpected content for method 'DELETE'", 501);
  const stray = Object.keys(given).find((key) => !allowed.test(key));
  if (stray) die('Parameter verification failed.', 400, { [stray]: 'property is not defined in schema' });
  return given;
}

const digestOf = ({ config }: Guest) => hash('sha1', JSON.stringify(config));
const sizeOf = (drive: string) => Number(/size=(\d+)G/.exec(drive)![1]);
const drivesOf = ({ config }: Guest) => Object.keys(config).filter((key) => DRIVE.test(key));
const newMac = () => `BC:24:11:${hash('md5', nextAddress()).toUpperCase().match(/../g)!.slice(0, 3).join(':')}`;

export async function startProxmox(authority: Authority) {
  const clock = new Clock();
  const guests = new Map<number, Guest>();
  const tasks = new Map<string, any>();
  const offline = new Set<string>();
  const hidden = new Set<number>();
  let failure: string | undefined;

  /** `begin` runs in the worker at once, and what it gives back finishes the work later. */
  function fork(node: string, type: string, id: string, begin: () => () => void) {
    const pid = (tasks.size + 1).toString(16).padStart(8, '0');
    const upid = `UPID:${node}:${pid}:0001A2B3:6F000000:${type}:${id}:${TOKEN.token}:`;
    const task: any = { upid, node, type, id, status: 'running' };
    tasks.set(upid, task);
    const guarded = (work: () => void) => {
      try {
        work();
      } catch (error) {
        Object.assign(task, { status: 'stopped', exitstatus: (error as Refusal).reply.statusText });
      }
    };
    guarded(() => {
      const finish = begin();
      const exitstatus = type === 'qmstart' ? 'WARNINGS: 1' : 'OK';
      clock.later(() => guarded(() => (finish(), Object.assign(task, { status: 'stopped', exitstatus }))));
    });
    return { body: { data: upid } };
  }

  function reach(node: string) {
    if (!NODES.includes(node)) die(`hostname lookup '${node}' failed - failed to get address info for: ${node}`);
    if (offline.has(node)) die('No route to host', 595);
  }

  function guestAt(node: string, vmid: string) {
    reach(node);
    if (hidden.has(Number(vmid))) die(`Permission check failed (/vms/${vmid}, VM.Audit)`, 403);
    const guest = guests.get(Number(vmid));
    return guest?.node === node
      ? guest
      : die(`Configuration file 'nodes/${node}/qemu-server/${vmid}.conf' does not exist`);
  }

  const unlocked = ({ config }: Guest) => config.lock && die(`VM is locked (${config.lock})`);
  const data = (value: unknown) => ({ body: { data: value } });

  function clone(call: Call, node: string, vmid: string) {
    const given = parameters(call, /^(bwlimit|description|format|full|name|newid|pool|snapname|storage|target)$/);
    const source = guestAt(node, vmid);
    const newid = Number(given.newid);
    if (given.storage && given.full !== '1') die("parameter 'storage' not allowed for linked clones");
    if (given.storage && given.storage !== 'ceph') die(`storage '${given.storage}' does not exist`);
    if (given.target) reach(given.target);
    // Proxmox checks this before its worker starts too, but only the worker sees a clone that was asked for at the same time.
    const requireFree = () => guests.has(newid) && die(`unable to create VM ${newid}: config file already exists`);
    if (!guests.get(newid)?.config.lock) requireFree();
    return fork(node, 'qmclone', vmid, () => {
      requireFree();
      const guest: Guest = { node, config: { description: ' qmclone temporary file\n', lock: 'clone' } };
      guests.set(newid, guest);
      const cause = failure;
      failure = undefined;
      return () => {
        if (cause) guests.delete(newid);
        if (cause) die(cause);
        const { name, description } = given;
        const scsi0 = `ceph:vm-${newid}-disk-0,size=${sizeOf(source.config.scsi0)}G`;
        const net0 = `virtio=${newMac()},bridge=vmbr9`;
        guest.config = { ...source.config, template: undefined, name, description: `${description}\n`, scsi0, net0 };
        guest.node = given.target ?? node;
        clock.later(() => (guest.isInStatistics = true));
      };
    });
  }

  function configure(call: Call, node: string, vmid: string) {
    const { digest, ...given } = parameters(call, CONFIG_KEYS);
    const guest = guestAt(node, vmid);
    if (digest && digest !== digestOf(guest)) die('checksum mismatch (file change by other user?)');
    unlocked(guest);
    const { balloon, memory } = { ...guest.config, ...given };
    if (Number(balloon) > Number(memory)) die('balloon value too large (must be smaller than assigned memory)');
    return fork(node, 'qmconfig', vmid, () => () => {
      for (const [key, value] of Object.entries(given)) {
        const [, storage, size, rest] = (DRIVE.test(key) && /^([^:]+):(\d+)(,.*)?$/.exec(value)) || [];
        const index = Object.values(guest.config).filter((each) => `${each}`.includes('-disk-')).length;
        // A drive that is replaced stays, as an unused one.
        if (size && guest.config[key]) guest.config[`unused${index}`] = guest.config[key];
        if (size) guest.config[key] = `${storage}:vm-${vmid}-disk-${index}${rest ?? ''},size=${size}G`;
        else if (key === 'net0') guest.config[key] = value.replace(/^virtio(?=,)/, `virtio=${newMac()}`);
        else guest.config[key] = /^(cores|sockets|onboot|protection|vcpus|balloon)$/.test(key) ? Number(value) : value;
      }
    });
  }

  const power = (isRunning: boolean) => (call: Call, node: string, vmid: string) => {
    parameters(call, /^timeout$/);
    const guest = guestAt(node, vmid);
    return fork(node, isRunning ? 'qmstart' : 'qmstop', vmid, () => () => {
      unlocked(guest);
      if (isRunning && guest.isRunning) die(`VM ${vmid} already running`);
      // Talos needs more than the default CPU type has.
      const boots = isRunning && guest.config.cpu && guest.config.cpu !== 'kvm64';
      Object.assign(guest, { isRunning, address: undefined });
      if (boots) clock.later(() => (guest.address = nextAddress()));
    });
  };

  const route = router(
    {
      'GET /version': () => data({ version: '9.0.6', release: '9.0' }),
      'GET /access/permissions': () => data(site.permissions),
      'GET /nodes': () => data(NODES.map((node) => ({ node, status: offline.has(node) ? 'offline' : 'online' }))),
      'GET /nodes/*/storage': (_, node) => (
        reach(node),
        data([
          { storage: 'ceph', type: 'rbd', content: 'images,rootdir', active: 1, shared: 1 },
          { storage: 'local-lvm', type: 'lvmthin', content: 'images,rootdir', active: 1, shared: 0 },
          { storage: 'local', type: 'dir', content: 'iso,vztmpl', active: 1, shared: 0 },
        ])
      ),
      'GET /nodes/*/network': (_, node) => (reach(node), data([{ iface: 'vmbr0', type: 'bridge' }])),
      'GET /cluster/resources': () =>
        data(
          [...guests]
            .filter(([vmid]) => !hidden.has(vmid))
            .map(([vmid, { node, config, isInStatistics, isRunning }]) => ({
              ...{
                id: `qemu/${vmid}`,
                type: 'qemu',
                vmid,
                node,
                status: 'unknown',
                lock: config.lock,
                tags: config.tags,
              },
              ...(isInStatistics &&
                !offline.has(node) && {
                  ...{ name: config.name, template: config.template ?? 0, maxmem: config.memory * 2 ** 20 },
                  status: isRunning ? 'running' : 'stopped',
                }),
            })),
        ),
      'GET /cluster/nextid': (call) => {
        const { vmid } = parameters(call, /^vmid$/);
        if (guests.has(Number(vmid))) die('Parameter verification failed.', 400, { vmid: `VM ${vmid} already exists` });
        return data(vmid);
      },
      'GET /nodes/*/tasks': (call, node) => {
        const { source = 'archive', typefilter, vmid } = parameters(call, /^(source|typefilter|vmid|limit|start)$/);
        const isListed = (task: any) => source === 'all' || (task.status === 'running') === (source === 'active');
        const ofNode = [...tasks.values()].filter((task) => task.node === node && (!vmid || task.id === vmid));
        return data(ofNode.filter((task) => isListed(task) && (!typefilter || task.type === typefilter)));
      },
      'GET /nodes/*/tasks/*/status': (_, node, upid) =>
        tasks.get(upid)?.node === node
          ? data(tasks.get(upid))
          : die('Parameter verification failed.', 400, { upid: 'no such task' }),
      'POST /nodes/*/qemu/*/clone': clone,
      'GET /nodes/*/qemu/*/config': (_, node, vmid) =>
        data({ ...guestAt(node, vmid).config, digest: digestOf(guestAt(node, vmid)) }),
      'POST /nodes/*/qemu/*/config': configure,
      'PUT /nodes/*/qemu/*/resize': (call, node, vmid) => {
        const { disk = '', size = '' } = parameters(call, /^(digest|disk|size)$/);
        const { config } = guestAt(node, vmid);
        return fork(node, 'resize', vmid, () => () => {
          const wanted = parseInt(size) + (size.startsWith('+') ? sizeOf(config[disk]) : 0);
          if (wanted < sizeOf(config[disk])) die('shrinking disks is not supported');
          config[disk] = config[disk].replace(/size=\d+G/, `size=${wanted}G`);
        });
      },
      'GET /nodes/*/qemu/*/status/current': (_, node, vmid) =>
        data({ status: guestAt(node, vmid).isRunning ? 'running' : 'stopped', lock: guestAt(node, vmid).config.lock }),
      'POST /nodes/*/qemu/*/status/start': power(true),
      'POST /nodes/*/qemu/*/status/stop': power(false),
      'GET /nodes/*/qemu/*/agent/network-get-interfaces': (_, node, vmid) => {
        const { config, address } = guestAt(node, vmid);
        if (!/^(enabled=)?1/.test(config.agent)) die('No QEMU guest agent configured');
        if (!address) die('QEMU guest agent is not running');
        const nic = (name: string, mac: string, ...addresses: [string, number][]) => ({
          name,
          'hardware-address': mac.toLowerCase(),
          'ip-addresses': addresses.map(([ip, prefix]) => ({ 'ip-address': ip, prefix })),
        });
        const mac = /=([0-9A-F:]{17})/.exec(config.net0)![1]!;
        const result = [
          nic('lo', '00:00:00:00:00:00', ['127.0.0.1', 8]),
          nic('ens18', mac, ['fe80::1', 64], [address, 24]),
        ];
        return data({ result });
      },
      'DELETE /nodes/*/qemu/*': (call, node, vmid) => {
        parameters(call, /^(purge|destroy-unreferenced-disks)$/);
        const guest = guestAt(node, vmid);
        if (guest.config.protection) die(`can't remove VM ${vmid} - protection mode enabled`);
        if (guest.isRunning) die(`VM ${vmid} is running - destroy failed`);
        return fork(node, 'qmdestroy', vmid, () => (unlocked(guest), () => guests.delete(Number(vmid))));
      },
    },
    ({ method, path }) => die(`Method '${method} ${path}' not implemented`, 501),
  );

  const front = await startFront(authority, (call) => {
    if (call.headers.authorization !== `PVEAPIToken=${TOKEN.token}=${TOKEN.secret}`) die('Authentication failed!', 401);
    return route(call, call.path.replace(/^\/api2\/json/, ''));
  });

  function add(vmid: number, config: object, node = 'pve1') {
    const scsi0 = `ceph:vm-${vmid}-disk-0,size=10G`;
    guests.set(vmid, { node, config: { cores: 1, memory: '512', scsi0, ...config }, isInStatistics: true });
  }
  const firstFree = (vmid = 200): number => (guests.has(vmid) ? firstFree(vmid + 1) : vmid);
  const machines = () => [...guests].filter(([, { config }]) => !config.template);
  const privileges = `VM.Allocate VM.Audit VM.Clone VM.PowerMgmt VM.GuestAgent.Audit Datastore.AllocateSpace
    VM.Config.CPU VM.Config.Disk VM.Config.Memory VM.Config.Network VM.Config.Options`.split(/\s+/);

  const site = {
    front,
    guests,
    offline,
    hidden,
    add,
    permissions: {} as object,
    settings: {
      endpoint: front.url,
      caBundle: front.ca,
      nodes: NODES,
      storage: 'ceph',
      vmidRange: { start: 200, end: 239 },
    },
    credentials: TOKEN,
    image: 'talos,v1.11',
    wrong: { credentials: { ...TOKEN, secret: 'wrong-proxmox-secret' }, image: '9001', network: { bridge: 'vmbr7' } },
    // Proxmox has no limit of its own, but a proxy before it may.
    throttled: { status: 429, headers: { 'retry-after': '0' }, body: 'slow down' },
    isWrite: ({ method }: Call) => method !== 'GET',
    tick: clock.tick,
    reset() {
      for (const each of [guests, tasks, offline, hidden]) each.clear();
      clock.reset();
      failure = undefined;
      site.permissions = { '/': Object.fromEntries(privileges.map((privilege) => [privilege, 1])) };
      add(9000, { name: 'talos', template: 1, tags: 'talos;v1.11' });
    },
    machines: () =>
      machines().map(([, guest]) => ({
        ...{ name: guest.config.name, isRunning: !!guest.isRunning, address: guest.address },
        ...{
          cpu: guest.config.vcpus ?? guest.config.cores * (guest.config.sockets ?? 1),
          memoryMB: Number(guest.config.memory),
        },
        disksGB: Object.keys(guest.config)
          .filter((key) => drivesOf(guest).includes(key) || key.startsWith('unused'))
          .map((key) => sizeOf(guest.config[key])),
        labels: guest.config.description,
      })),
    inventory: () => machines().map(([vmid]) => String(vmid)),
    addForeign: (name: string) => add(firstFree(), { name }),
    // Its lists have no pages. Copies keep the description, and so the mark.
    crowd(name: string) {
      const { description } = machines().find(([, { config }]) => config.name === name)![1].config;
      for (let count = 0; count < 30; count++) add(firstFree(), { name: `copy-${count}`, description });
    },
    failNext(cause: string) {
      const lock = "cfs-lock 'storage-ceph' error: got lock request timeout";
      failure = `clone failed: ${cause === 'quota' ? 'rbd error: (122) Disk quota exceeded' : lock}`;
    },
  };
  return site satisfies Site;
}
