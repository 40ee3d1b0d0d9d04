// Bundles the compiled programs: Node takes longer to find and link hundreds of modules than most commands take to run.
import { chmodSync, readFileSync } from 'node:fs';
import { build } from 'rolldown';
import { plainSpreads } from './plain-spreads.js';

const { bin } = JSON.parse(readFileSync('package.json', 'utf8'));

await build({
  input: [
    ...['butlerctl', 'butleradm'].map((name) => `dist/cli/bin/${name}.js`),
    ...['controller', 'bootstrap', 'provider'].map((name) => `dist/cli/butler-${name}.js`),
  ],
  platform: 'node',
  plugins: [plainSpreads],
  external: [
    /^@(aws-sdk|grpc|octokit)\//,
    'age-encryption',
    'openid-client',
    'proper-lockfile',
    'protobufjs',
    'tar-stream',
    'undici',
    'ws',
  ],
  // Only the TLS set-up of the Kubernetes client is used, and its generated API is most of a second to load.
  treeshake: { moduleSideEffects: [{ test: /@kubernetes[\\/]client-node/, sideEffects: false }] },
  output: { dir: 'dist/bin', format: 'esm', cleanDir: true },
  logLevel: 'warn',
});
for (const entry of Object.values(bin)) chmodSync(entry, 0o755);
