// The shell that every forge's jobs share. What varies reaches it through the environment, never through its text.
import { SYNCED_MARK } from './ci.js';

export const NODE_VERSION = '22';
export const INSTALLER_FILE = '.butler/install.sh';

/** It must read butler.yaml before there is a tool to read it with. */
export const INSTALLER = String.raw`#!/bin/sh
${SYNCED_MARK}
# Usage: sh install.sh FOLDER [COMMIT]. Installs the Butler that butler.yaml pins, as FOLDER/node_modules/.bin/butlerctl.
# If that fails and COMMIT edits butler.yaml, it installs the last pin that works, to judge the repair.
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

setting() {
  printf '%s\n' "$settings" | tr -d '\r' |
    sed -n "/^tool:/,/^[^ #]/s/^  *$1: *//p" | sed -n 1p |
    sed "s/  *#.*//; s/^[\"']//; s/[\"' ]*\$//"
}

tried=
install_from() {
  settings=$1
  source=$(setting source | sed "s/{version}/$(setting version)/g")
  case $source in "$tried") return 1 ;; *[/:]*) tried=$source ;; *) return 1 ;; esac
  (cd "$folder" && npm install --prefix . --no-audit --no-fund -- "$source")
}

install_from "$(cat butler.yaml)" && exit
edits() { [ -n "$(git diff --name-only "$1" -- butler.yaml)" ]; }
if [ $# -gt 1 ] && edits "HEAD...$2" && edits "HEAD..$2"; then
  for commit in $(git rev-list --first-parent --max-count=20 HEAD -- butler.yaml); do
    install_from "$(git show "$commit:./butler.yaml")" && exit
  done
fi
echo 'error: Butler could not be installed. butler.yaml needs "version:" and "source:", a line each under "tool:".' >&2
echo '  fix: give the Git or tarball URL that Butler is installed from, such as git+https://HOST/butler.git#v{version}' >&2
exit 1
`;

const install = (more = ''): string[] => ['tool=$(mktemp -d)', `sh "./$FLEET/${INSTALLER_FILE}" "$tool"${more}`];
const BUTLERCTL = '"$tool/node_modules/.bin/butlerctl"';

/** Runs in a checkout of the base. The head is only read, as Git objects. */
export const gateSteps = (...flags: string[]): string[] => [
  ...install(' "$HEAD_COMMIT"'),
  `${BUTLERCTL} check --repo "./$FLEET" --base HEAD --head "$HEAD_COMMIT" --pr "$PULL_REQUEST" ${flags.join(' ')}`,
];

/** Runs in a checkout of the head, and runs its TypeScript. */
export const synthSteps = (): string[] => [
  ...install(),
  'cd "./$FLEET"',
  'if [ -f package-lock.json ]; then npm ci --ignore-scripts; fi',
  `${BUTLERCTL} synth --check`,
];

/** Runs in a checkout of the base that can push. Its secrets are in the environment. */
export const rolloutSteps = (): string[] => [
  'git config user.name "Butler"',
  'git config user.email "rollout@butler.invalid"',
  ...install(),
  `printf '%s\\n' "$BUTLER_KUBECONFIG" >"$tool/kubeconfig"`,
  '"$tool/node_modules/.bin/butleradm" rollout continue --repo "./$FLEET" --kubeconfig "$tool/kubeconfig" --auto-merge',
];
