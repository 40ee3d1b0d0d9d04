import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { join } from 'node:path';
import { generateIdentity } from 'age-encryption';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { requirePossibleChanges, resourcesOf } from '../../../management/bootstrap/changes.js';
import { gatherCredentials, platformKey } from '../../../management/bootstrap/credentials.js';
import { whileHolding } from '../../../management/bootstrap/lock.js';
import { Recorder, requestsAmong, talosEntry } from '../../../management/bootstrap/objects.js';
import { Deadline } from '../../../management/bootstrap/deadline.js';
import { bareMark, endMarkedProcess, processMark, runProgram } from '../../../lib/node/processes.js';
import { keyFiles, stateFile, stateFolder, StateStore, withState } from '../../../management/bootstrap/state.js';
import { defaultChoice } from '../../../management/bootstrap/temporary/index.js';
import { localCluster } from '../../../management/bootstrap/temporary/local.js';
import { draftOf, removeAbandonedDrafts } from '../../../lib/node/drafts.js';
import { whileLocked, writePrivateFile } from '../../../lib/node/private-file.js';
import { authorityIn } from '../../../controllers/bootstrap/talos-secret.js';
import { identityOf } from '../../../controllers/machines/machine.js';
import { withValue } from '../../../lib/data.js';
import { newFleet } from '../../../gitops/bootstrap/fleet-site.js';
import { configOf, goFile, RESOURCES } from '../../support/bootstrap/configs.js';
import { installKind } from '../../support/bootstrap/kind.js';
import { scratch } from '../../support/cli.js';
import { PROJECT } from '../../support/fleet.js';

const request = (name: string, resourceVersion?: string, status?: object) => ({
  apiVersion: 'butler.butlerlabs.dev/v1alpha1',
  kind: 'MachineRequest',
  metadata: { name, namespace: 'butler-system', resourceVersion },
  status,
});

// Early in a run, with the fields that the fixture of a finished one lacks. Every later release must read this too.
const FORMAT_1 = {
  format: 1,
  id: '0f8fad5b-d9cb-469f-a165-70867728950e',
  stage: 'Building',
  resources: [parse(RESOURCES.bootstrap), parse(RESOURCES.provider)],
  credentials: { kubeconfig: 'hunter2' },
  fleet: { remote: 'https://git.example.com/fleet.git', engine: 'flux' },
  temporaryCluster: { type: 'existing', kubeconfig: '/home/ada/.kube/config', context: 'spare' },
  installsEngine: true,
  objects: [request('hub-cp-0')],
};

function stateIn(text = JSON.stringify(FORMAT_1)) {
  const home = scratch();
  const path = '.butler/bootstrap/hub/state.json';
  home.write({ [path]: text });
  return {
    home,
    open: (more = {}) => StateStore.open(stateFolder(home.env, 'hub'), { ...home.env, ...more }),
    read: () => JSON.parse(home.read(path)),
    write: (file: object) => home.write({ [path]: JSON.stringify(file) }),
  };
}

describe('the state', () => {
  it('of a bootstrap that the first release finished opens whole, and a rerun finds nothing to change', async () => {
    const fixture = (name: string) => readFileSync(join(PROJECT, 'test/fixtures/bootstrap-format-1', name), 'utf8');
    const home = scratch();
    home.write({
      '.butler/bootstrap/hub/state.json': fixture('state.json'),
      'bootstrap.yaml': fixture('bootstrap.yaml'),
    });
    expect(await home.json('butleradm bootstrap')).toMatchObject({
      status: 'unchanged',
      endpoint: expect.stringMatching(/^https:\/\/127\.0\.0\.1:\d+$/),
      followsFleet: true,
      machines: ['cp-0', 'cp-1', 'cp-2', 'worker-0'].map((name) => ({
        name: `hub-${name}`,
        address: expect.any(String),
      })),
    });
    expect(parse(home.read('.butler/hub-talosconfig')).context).toBe('hub');
    expect(parse(home.read('.butler/hub-kubeconfig')).users).toHaveLength(1);

    const store = (await StateStore.open(stateFolder(home.env, 'hub'), home.env))!;
    const { format, objects, ...rest } = JSON.parse(fixture('state.json'));
    expect([format, store.state]).toEqual([1, { ...rest, objects: expect.arrayContaining(objects) }]);
    const talos = objects.find(({ kind }) => kind === 'Secret').data;
    const text = home.read('.butler/bootstrap/hub/state.json');
    const token = parse(rest.credentials.kubeconfig).users[0].user.token;
    for (const secret of [token, rest.encrypted.digest, talos['secrets.yaml'], talos.talosconfig, talos.kubeconfig])
      expect(text + atob(JSON.parse(text).sealed.replace(/-----.*|\n/g, ''))).not.toContain(secret);
    expect(statSync(join(home.folder, '.butler/hub.state-key')).mode & 0o777).toBe(0o600);
    // What `destroy` goes by.
    expect(authorityIn(talosEntry(store.state, 'secrets'))).toContain('BEGIN CERTIFICATE');
    expect(requestsAmong(store.state.objects).map(({ spec }) => identityOf(spec).mark)).toEqual([
      ...[0, 1, 2].map((index) => `control-plane-cdcf9d1ada203f4a1b84a3de-cp-${index}`),
      'worker-cdcf9d1ada203f4a1b84a3de-worker-0',
    ]);
  });

  it('of format 2 opens whole', async () => {
    const fixture = (path: string) => readFileSync(join(PROJECT, 'test/fixtures', path), 'utf8');
    const file = stateIn(fixture('bootstrap-format-2/state.json'));
    file.home.write({ '.butler/hub.state-key': fixture('bootstrap-format-2/hub.state-key') });
    const { format, objects, ...rest } = JSON.parse(fixture('bootstrap-format-1/state.json'));
    expect([format, (await file.open())!.state]).toEqual([1, { ...rest, objects: expect.arrayContaining(objects) }]);
  });

  it('names its key when that is lost, and still shows its machines', async () => {
    const file = stateIn();
    await (await file.open())!.save({ stage: 'HandingOver' });
    const written = file.read();
    expect([written.format, written.stage, written.objects]).toEqual([2, 'HandingOver', FORMAT_1.objects]);
    file.write({ ...written, sealed: written.sealed.slice(0, -60) });
    await expect(file.open()).rejects.toThrow('is damaged');
    file.write(written);
    rmSync(join(file.home.folder, '.butler/hub.state-key'));
    await expect(file.open()).rejects.toMatchObject({ help: expect.stringMatching(/put back .*hub\.state-key/) });
  });

  it("moves to a key of the user's own, and then needs it", async () => {
    const file = stateIn();
    await (await file.open())!.save();
    const own = { BUTLER_STATE_KEY_FILE: join(file.home.folder, 'own.agekey') };
    await expect(file.open(own)).rejects.toThrow('there is no usable age private key in');
    file.home.write({ 'own.agekey': await generateIdentity() });
    await (await file.open(own))!.save();
    await expect(file.open()).rejects.toThrow('is not here');
    expect((await file.open(own))!.state.credentials).toEqual(FORMAT_1.credentials);
  });

  it('refuses a newer format, and a damaged file without quoting it', async () => {
    await expect(stateIn('{"format":3}').open()).rejects.toThrow('a newer Butler wrote');
    await expect(stateIn('{"format":1,"credentials":hunter2').open()).rejects.toThrow(/state.json is damaged$/);
    await expect(stateIn(JSON.stringify({ ...FORMAT_1, resources: [] })).open()).rejects.toThrow('is damaged');
  });

  it('keeps the newer of two answers that overtook each other, and forgets no request', async () => {
    const file = stateIn();
    const recorder = new Recorder((await file.open())!, () => false);
    await Promise.all([
      recorder.record(request('hub-cp-1', '10', { phase: 'Running' })),
      recorder.record(request('hub-cp-1', '9', { phase: 'Creating' })),
    ]);
    expect(file.read().objects).toEqual([request('hub-cp-0'), request('hub-cp-1', undefined, { phase: 'Running' })]);
  });
});

describe('a process of an earlier run', () => {
  async function sleeper() {
    const child = spawn('sleep', ['600']);
    onTestFinished(() => void child.kill());
    await once(child, 'spawn');
    return child;
  }

  it('holds the lock for as long as it lives, and no longer', async () => {
    const [{ folder }, holder] = [scratch(), await sleeper()];
    writeFileSync(join(folder, 'lock.7'), processMark(holder.pid!));
    await expect(whileHolding(folder, async () => 'ran')).rejects.toThrow(`process ${holder.pid}, is at work`);
    holder.kill('SIGKILL');
    await once(holder, 'exit');
    expect(await whileHolding(folder, async () => 'ran')).toBe('ran');
    expect(await whileHolding(folder, async () => 'again')).toBe('again');
  });

  it('is ended, but not another that has come to have its id', async () => {
    const [mark, child] = [join(scratch().folder, 'etcd.pid'), await sleeper()];
    writeFileSync(mark, `${child.pid} started-at-another-time`);
    await endMarkedProcess(mark);
    expect(processMark(child.pid!)).not.toContain('undefined');
    writeFileSync(mark, processMark(child.pid!));
    const [[, signal]] = await Promise.all([once(child, 'exit'), endMarkedProcess(mark)]);
    expect(signal).toBe('SIGKILL');
  });
});

describe('the draft of a private file', () => {
  /** A process that has written these files' drafts, and never gets to rename them. */
  async function stuckWriter(...paths: string[]) {
    const script = `
      import files from 'node:fs/promises';
      import { syncBuiltinESMExports } from 'node:module';
      const paths = ${JSON.stringify(paths)};
      let stuck = 0;
      files.rename = () => new Promise(() => ++stuck === paths.length && console.log('stuck'));
      syncBuiltinESMExports();
      const { writePrivateFile } = await import(${JSON.stringify(join(PROJECT, 'dist/lib/node/private-file.js'))});
      for (const path of paths) writePrivateFile(path, 'hunter2');
      process.stdin.resume();`;
    const child = spawn(process.execPath, ['--input-type=module', '--eval', script], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill());
    await once(child.stdout, 'data');
    return () => Promise.all([once(child, 'exit'), child.kill('SIGKILL')]);
  }

  const draftsIn = (folder: string) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('-draft'));

  it('stays while its writer lives, and goes once it is killed, even if nothing is written again', async () => {
    const { folder } = scratch();
    const env = { HOME: folder };
    const { kubeconfig, talosconfig } = keyFiles(env, 'hub');
    const [login, other] = ['logins/hub.json', 'kube/config'].map((path) => join(folder, path));
    mkdirSync(join(folder, '.butler'));
    symlinkSync(join(folder, 'vault/talosconfig'), talosconfig);
    const kill = await stuckWriter(stateFile(stateFolder(env, 'hub')), kubeconfig, talosconfig, login, other);
    async function comeBack() {
      await withState(env, 'hub', async () => {});
      await whileLocked(login, async () => {});
      await writePrivateFile(other, 'new');
      return draftsIn(folder);
    }
    expect(await comeBack()).toHaveLength(5);
    await kill();
    expect(await comeBack()).toEqual([]);
  });

  it('stays while its writer lives, although that could not read its own start time', async () => {
    const { folder } = scratch();
    const bare = createHash('sha256').update(bareMark(process.pid)).digest('hex').slice(0, 8);
    writeFileSync(draftOf(join(folder, 'key')).replace(/\w{8}(?=-\w{8}\.butler-draft$)/, bare), '');
    await removeAbandonedDrafts(folder);
    expect(draftsIn(folder)).toHaveLength(1);
  });

  it("goes after a day if it is another machine's, and no other file does", async () => {
    const { folder } = scratch();
    const [fresh, old] = ['a', 'b'].map((name) => `${name}.00000000-1-00000000-00000000.butler-draft`);
    for (const name of [fresh, old, 'notes.tmp']) writeFileSync(join(folder, name), '');
    for (const name of [old, 'notes.tmp']) utimesSync(join(folder, name), 0, 0);
    await writePrivateFile(join(folder, 'key'), 'new');
    expect(readdirSync(folder).sort()).toEqual([fresh, 'key', 'notes.tmp']);
  });
});

describe('a program that may outlive the run', () => {
  it('starts only once it is marked, and gets all of its input', async () => {
    const { folder } = scratch();
    const options = { env: process.env, timeoutSeconds: 50, input: 'values' };
    const markFile = join(folder, 'helm.pid');
    const said = await runProgram('sh', ['-c', 'cat "$0"; echo " $$"; cat', markFile], { ...options, markFile });
    expect(said).toMatch(/^(\d+) .+ \1\nvalues$/);
    const unmarked = runProgram('touch', [join(folder, 'ran')], { ...options, markFile: join(folder, 'no/helm.pid') });
    await expect(unmarked).rejects.toThrow('cannot write');
    expect(readdirSync(folder)).toEqual([]);
  });

  it('is started again if it is the local API server and its port was taken, but not after another fault', async () => {
    const { folder } = scratch();
    const programs = {
      etcd: 'exec sleep 60',
      'kube-apiserver': 'mkdir "$0.tried" && echo bind: address already in use || echo another fault',
    };
    for (const [name, script] of Object.entries(programs))
      writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const env = { PATH: `${folder}:${process.env.PATH}` };
    const cluster = localCluster({ id: '', folder: join(folder, 'temporary'), env });
    onTestFinished(() => cluster.remove());
    await expect(cluster.start(new Deadline(50, 20))).rejects.toThrow(/ended while starting: .*another fault/s);
  });
});

describe('a changed config', () => {
  const documents = [RESOURCES.bootstrap, RESOURCES.provider, RESOURCES.installation].map((text) => parse(text));
  const resources = (all: object[]) => resourcesOf(configOf(all.map((each) => stringify(each)).join('---\n')));
  const STAGES = [
    { stage: 'Building', objects: [] },
    ...['Building', 'HandingOver', 'Done'].map((stage) => ({ stage, objects: [request('hub-cp-0')] })),
  ];

  it.each([
    [0, 'spec.paused', true, 4],
    [2, 'spec.domain', 'example.com', 3],
    [0, 'spec.cluster.workers.replicas', 3, 2],
    [0, 'spec.cluster.workers.replicas', 1, 1],
    [0, 'spec.cluster.controlPlaneEndpoint', '192.0.2.11', 1],
    [1, 'spec.harvester.namespace', 'other', 1],
    [2, 'spec.imageMirror', 'mirror.example.com', 1],
  ])(
    'in document %i, %s set to %j, is taken in the first %i of four stages, and then refused by name',
    (index, field, value, taken) => {
      const wanted = resources(withValue(documents, [index, ...field.split('.')], value));
      const verdicts = STAGES.map((state) => {
        try {
          requirePossibleChanges({ ...state, resources: resources(documents) } as any, wanted);
          return 'taken';
        } catch (error: any) {
          return error.message;
        }
      });
      expect(verdicts).toEqual(STAGES.map((_, stage) => (stage < taken ? 'taken' : expect.stringContaining(field))));
    },
  );
});

describe('the default temporary cluster', () => {
  function host(...programs: string[]) {
    const { folder } = scratch();
    for (const program of programs) writeFileSync(join(folder, program), '', { mode: 0o755 });
    return { kind: installKind(folder), id: FORMAT_1.id, folder, env: { PATH: `${folder}:/usr/bin:/bin` } };
  }

  it('is KIND, and local servers where its container engine does not answer', async () => {
    const machine = host('etcd', 'kube-apiserver');
    expect(await defaultChoice(machine)).toEqual({ type: 'kind' });
    machine.kind.set('no-engine');
    expect(await defaultChoice(machine)).toEqual({ type: 'local' });
  });

  it('is none without either, with both reasons', async () => {
    const machine = host('etcd');
    machine.kind.set('no-engine');
    await expect(defaultChoice(machine)).rejects.toThrow(/Docker daemon; there is no kube-apiserver on PATH/);
  });
});

describe('credentials', () => {
  const inFolder = (cwd: string) => ({ cwd, env: { HOME: cwd }, notify: () => undefined });

  it('come from a flag, then the config, then the earlier run', async () => {
    const home = scratch();
    // As PowerShell saves it.
    home.write({ new: Buffer.from('\uFEFFrotated\r\n', 'utf16le') });
    const config = configOf(goFile('nutanix').replace('username: admin', 'username: ""'));
    const saved = { username: 'saved', password: 'saved' };
    const gather = (files = {}) => gatherCredentials(config, { files, saved }, inFolder(home.folder));
    expect(await gather()).toEqual({ username: 'saved', password: 'hunter2' });
    expect(await gather({ password: 'new' })).toEqual({ username: 'saved', password: 'rotated' });
    await expect(gather({ password: 'hunter3' })).rejects.toThrow(/^(?!.*hunter3).*credential password/);
    await expect(gatherCredentials(config, { files: {} }, inFolder('/'))).rejects.toThrow('lack username');
  });

  it('get a new age key only in a fleet that has none', async () => {
    const file = join(scratch().folder, 'hub.agekey');
    const { fleet } = newFleet('hub', {});
    const { made, recipients } = await platformKey(fleet, [], file);
    expect(made).toContain('AGE-SECRET-KEY-1');
    const keyed = { ...fleet, config: { secrets: { ageRecipients: [...recipients] } } };
    await expect(platformKey(keyed, [], file)).rejects.toThrow(`needs the fleet's age key, ${recipients[0]}`);
    writeFileSync(file, made!);
    expect(await platformKey(fleet, [], file)).toEqual({ files: [made], recipients });
  });
});
