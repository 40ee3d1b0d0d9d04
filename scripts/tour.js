// `npm start`: the main job with the real CLIs, in a scratch folder that is left there to play with.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaSync } from 'execa';

const PLATFORM = `apiVersion: butler.butlerlabs.dev/v1alpha1
kind: ProviderConfig
metadata:
  name: lab
spec:
  type: harvester
  harvester:
    credentialsRef:
      name: harvester-kubeconfig
    networkName: default/workloads
    imageName: default/rocky-9
    storageClassName: longhorn-rocky-9
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: NetworkPool
metadata:
  name: workloads
spec:
  cidr: 192.0.2.0/24
  reserved:
    - cidr: 192.0.2.0/28
      description: routers
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: Team
metadata:
  name: payments
spec:
  displayName: Payments
`;

const folder = mkdtempSync(join(tmpdir(), 'butler-tour-'));
const [bin, fleet] = [join(folder, 'bin'), join(folder, 'demo')];
const scriptOf = (program) => fileURLToPath(new URL(`../dist/bin/${program}.js`, import.meta.url));
const bold = (text) => (process.stdout.isTTY && !process.env.NO_COLOR ? `\x1b[1m${text}\x1b[0m` : text);

// The user's own settings must not lead the tour to a real fleet.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(BUTLER_|GIT_DIR|GIT_WORK_TREE)/.test(name)),
);

function run(line, cwd = fleet) {
  console.log(bold(`\n$ ${line}`));
  const [program, ...args] = line.split(' ');
  const command = program === 'git' ? ['git', args] : [process.execPath, [scriptOf(program), ...args]];
  const { failed, shortMessage } = execaSync(...command, {
    cwd,
    env,
    extendEnv: false,
    reject: false,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  if (!failed) return;
  console.error(`\n${shortMessage}\nWhat it left is in ${folder}.`);
  process.exit(1);
}

const chapter = (title) => console.log(bold(`\n== ${title}`));

mkdirSync(bin);
for (const program of ['butlerctl', 'butleradm']) {
  writeFileSync(join(bin, program), `#!/bin/sh\nexec node ${JSON.stringify(scriptOf(program))} "$@"\n`, {
    mode: 0o755,
  });
}
writeFileSync(join(folder, 'platform.yaml'), PLATFORM);

chapter('A new fleet with a local remote, a provider and a team');
run('git init --quiet --bare remote.git', folder);
run('butleradm init demo --remote remote.git', folder);
run('butlerctl apply -f ../platform.yaml');
run('butlerctl pr merge');

chapter('A cluster is proposed, and its plan shown');
run('butlerctl cluster create shop --team payments --workers 3 --pool batch,workers=2,cpu=8');
run('butlerctl pr list');

chapter('It is merged. From here, Flux would make it real');
run('butlerctl pr merge');
run('git pull --quiet --ff-only');
run('butlerctl addon list shop');

chapter('A resize: its plan names the machines that it replaces, and why');
run('butlerctl cluster scale shop --memory 16Gi');

chapter('Your turn. The resize is still open');
console.log(`
  export PATH="${bin}${delimiter}$PATH"
  cd ${fleet}
  butlerctl pr show                      # the plan again
  butlerctl pr merge && git pull         # accept it
  butlerctl cluster upgrade shop --version v1.35.0 --dry-run
  butlerctl addon enable shop prometheus
  butleradm console                      # the same in a browser
  $EDITOR fleet/teams/payments/shop.yaml && butlerctl plan
`);
