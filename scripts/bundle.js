// Bundles the compiled programs: Node takes longer to find and link hundreds of modules than most commands take to run.
import { hash } from 'node:crypto';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';
import { PROGRAMS } from '../dist/cli/programs.js';

const { bin } = JSON.parse(readFileSync('package.json', 'utf8'));

const { output } = await build({
  input: [
    ...Object.keys(PROGRAMS).map((name) => `dist/cli/bin/${name}.js`),
    // For record-commands.js.
    'dist/cli/command-index.js',
  ],
  platform: 'node',
  // Nothing else may import a program's entry, which is still running while its command loads.
  preserveEntrySignatures: 'strict',
  external: [
    /^@(aws-sdk|azure|fastify|gitbeaker|grpc|octokit)\//,
    'age-encryption',
    // cdk8s-plus is loaded from node_modules, and its constructs work only with the copy of cdk8s that it finds there.
    'cdk8s',
    'constructs',
    'fastify',
    'google-auth-library',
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
// For cli/build-id.ts.
writeFileSync('dist/bin/build-id.txt', hash('sha256', output.map(({ code }) => code).join('')));
for (const entry of Object.values(bin)) chmodSync(entry, 0o755);
