import { ESLint } from 'eslint';
import typescript from 'typescript-eslint';
import { expect, it } from 'vitest';
import { PROJECT } from '../support/fleet.js';

// The project's own configuration, less the rules that need types, since these files are not on disk.
const eslint = new ESLint({
  cwd: PROJECT,
  overrideConfig: typescript.configs.disableTypeChecked,
  ruleFilter: ({ ruleId }) => /^(layout\/|no-restricted-)/.test(ruleId),
});

async function faultsIn(filePath: string, code: string) {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  return messages.map(({ message }) => message);
}

it.each([
  ['lib/a.ts', "import '../crds/kind.js';", 'lib/ may import no other folder'],
  ['crds/a.ts', "export * from '../constructs/index.js';", 'crds/ may import lib.'],
  ['constructs/a.ts', "import type { A } from '../apps/fleet.js';", 'constructs/ may import'],
  ['apps/units/a.ts', "export { a } from '../../gitops/tool.js';", 'apps/ may import'],
  ['gitops/a.ts', "await import('../kube/index.js');", 'gitops/ may import'],
  ['kube/a.ts', "type A = import('../gitops/tool.js').A;", 'kube/ may import lib, crds.'],
  ['controllers/a.ts', "import '../apps/fleet.js';", 'controllers/ may import lib, crds, kube.'],
  ['management/live/a.ts', "import '../../cli/context.js';", 'management/ may import'],
  ['management/a.ts', "import '../console/api.js';", 'management/ may import'],
  ['console/server/a.ts', "import '../../cli/context.js';", 'console/ may import'],
  ['cli/a.ts', "import '../test/support/cli.js';", 'cli/ may import'],
  ['console/web/a.tsx', "import '../../kube/index.js';", 'The pages run in a browser'],
  ['lib/a.ts', "import 'node:fs/promises';", 'pure'],
  ['lib/a.ts', "import './node/private-file.js';", 'pure'],
  ['lib/a.ts', 'Date.now();', 'pure'],
  ['crds/a.ts', "await import('timers');", 'pure'],
  ['crds/a.ts', 'process.env.HOME;', 'pure'],
  ['constructs/a.ts', "import { randomUUID } from 'node:crypto';", 'pure'],
  ['constructs/a.ts', "import 'ws';", 'pure'],
  ['kube/a.ts', "import 'execa';", 'Use the plumbing'],
  ['gitops/a.ts', "import 'node:child_process';", 'Use the plumbing'],
  ['gitops/addresses/a.ts', "import '../inventory.js';", /gitops\/addresses → gitops\/proposals → .*gitops\/addresses/],
  ['apps/secrets/a.ts', "import '../resolve-fleet.js';", 'may not import each other'],
  ['apps/a.ts', "import '../lib/node/private-file.js';", 'pure'],
  ['apps/a.ts', 'Math.random();', 'pure'],
  ['management/a.ts', "import { Option } from 'clipanion';", 'Only cli/'],
  ['console/server/a.ts', "import 'clipanion';", 'Only cli/'],
  ['gitops/gate/a.ts', "import '../proposals/submit.js';", 'gitops/gate → gitops/proposals → gitops/gate'],
  ['gitops/git/a.ts', "import type { A } from '../rollout/waves.js';", /gitops\/git → gitops\/rollout → .*gitops\/git/],
  ['constructs/providers/a.ts', "import '../cluster/resolve.js';", 'may not import each other'],
  ['cli/print/a.ts', "await import('../base/command.js');", 'cli/print → cli/base → cli/print'],
  ['console/web/ui/a.tsx', "import '../pages/teams.js';", 'console/web/ui → console/web/pages → console/web/ui'],
])('refuses in %s: %s', async (file, code, message) => {
  expect(await faultsIn(file, code)).toEqual([
    typeof message === 'string' ? expect.stringContaining(message) : expect.stringMatching(message),
  ]);
});

it.each([
  ['lib/node/a.ts', "import 'node:fs'; import '../data.js'; Date.now();"],
  ['crds/a.ts', "import { hash } from 'node:crypto'; import '../lib/data.js';"],
  ['gitops/proposals/a.ts', "import '../gate/review.js'; import '../../lib/node/private-file.js';"],
  ['cli/a.ts', "import 'clipanion'; import '../console/server/local.js';"],
])('accepts in %s: %s', async (file, code) => {
  expect(await faultsIn(file, code)).toEqual([]);
});
