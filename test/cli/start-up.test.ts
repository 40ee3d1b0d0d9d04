// What the built programs load.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { goFile } from '../support/bootstrap/configs.js';
import { scratch, type Scratch } from '../support/cli.js';
import { PROJECT, resource } from '../support/fleet.js';

const HOOKS = `
import { appendFileSync } from 'node:fs';
export function load(url, context, next) {
  appendFileSync(new URL('loaded', import.meta.url), url + '\\n');
  return next(url, context);
}`;

const COMMANDS = /dist\/cli\/(butlerctl|butleradm|controllers)\//;
const AWS_SDK = /@aws-sdk\//;
const CONSOLE = /dist\/console\/|node_modules\/@?(fastify|react)/;

/** The files that a command imports. It runs bundled, and as compiled modules, whose names tell what the bundle holds. */
async function loadedBy(home: Scratch, line: string) {
  const [program, ...args] = line.split(' ');
  const trace = "import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);";
  home.write({ 'hooks.mjs': HOOKS, 'trace.mjs': trace, loaded: '' });
  const env = { NODE_OPTIONS: `--import=${pathToFileURL(join(home.folder, 'trace.mjs'))}` };
  const [bundled, compiled] = await Promise.all(
    [program, `../cli/bin/${program}`].map((entry) => home.run(entry, args, { env })),
  );
  expect(compiled.status, compiled.stderr).toBe(bundled.status);
  const urls = [...new Set(home.read('loaded').split('\n'))];
  return {
    said: bundled.stdout + bundled.stderr,
    matching: (pattern: RegExp) => urls.filter((each) => pattern.test(each)),
  };
}

it.each([
  'butlerctl cluster list --help',
  'butlerctl clustr',
  'butlerctl cluster scale shop --wrkers 3',
  'butler-provider --help',
])('`%s` loads no command and no schema', async (line) => {
  const { matching, said } = await loadedBy(scratch(), line);
  expect(matching(/dist\/cli\/main\.js/), said).toHaveLength(1);
  expect([COMMANDS, /dist\/crds\/|\/zod\//, CONSOLE, AWS_SDK].flatMap(matching)).toEqual([]);
});

it.each([
  ['butleradm addon install', 'addon'],
  ['butleradm bootstrap --dry-run', 'bootstrap'],
])("`%s` loads no other command, nothing of the console, no driver and no cloud's SDK", async (line, own) => {
  const home = scratch();
  home.write({ 'bootstrap.yaml': goFile('aws') });
  const { matching, said } = await loadedBy(home, line);
  expect(
    matching(COMMANDS).filter((url) => !url.endsWith('-config.js')),
    said,
  ).toEqual([expect.stringContaining(`/${own}.js`)]);
  expect([CONSOLE, AWS_SDK, /machines\/drivers\/(?!index|common)/].flatMap(matching)).toEqual([]);
});

it("loads a provider's own driver only, and AWS's SDK only for AWS", async () => {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const endpoint = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = (type: string, settings: object) =>
    resource('ProviderConfig', type, { type, [type]: { credentialsRef: { name: type }, endpoint, ...settings } });
  const home = scratch();
  home.env.AWS_EC2_METADATA_DISABLED = 'true';
  home.write({
    'butler.yaml': readFileSync(join(PROJECT, 'gitops/example/butler.yaml')),
    'fleet/platform/providers.yaml': [
      provider('aws', { region: 'eu-west-1' }),
      provider('proxmox', { nodes: ['pve1'], storage: 'local' }),
    ],
    key: 'made-up',
  });
  for (const [type, ...keys] of [
    ['proxmox', 'token', 'secret'],
    ['aws', 'AccessKeyID', 'SecretAccessKey'],
  ]) {
    const credentials = keys.map((key) => `--credential=${key}=key`).join(' ');
    const { matching, said } = await loadedBy(home, `butleradm provider validate ${type} --local ${credentials}`);
    expect(said).toContain(`cannot reach ${endpoint}`);
    expect(matching(/drivers\/(harvester|nutanix|proxmox|aws|azure|gcp)\.js/)).toEqual([expect.stringContaining(type)]);
    expect(matching(AWS_SDK).length > 0).toBe(type === 'aws');
  }
});
