// Bundles the compiled CLIs: Node takes longer to find and link hundreds of modules than most commands take to run.
import { chmodSync, readFileSync } from 'node:fs';
import { build } from 'rolldown';

const { bin } = JSON.parse(readFileSync('package.json', 'utf8'));

await build({
  input: ['dist/cli/bin/butlerctl.js', 'dist/cli/bin/butleradm.js'],
  platform: 'node',
  external: [
    /^@(aws-sdk|azure|grpc|kubernetes|octokit)\//,
    'age-encryption',
    'google-auth-library',
    'openid-client',
    'proper-lockfile',
    'protobufjs',
    'tar-stream',
    'undici',
    'ws',
  ],
  output: { dir: 'dist/bin', format: 'esm', cleanDir: true },
  logLevel: 'warn',
});
for (const entry of Object.values(bin)) chmodSync(entry, 0o755);
