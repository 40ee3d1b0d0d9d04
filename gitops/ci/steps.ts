// The shell that every forge's jobs share. What varies reaches it through the environment, never through its text.
import { SYNCED_MARK } from './ci.js';

export const NODE_VERSION = '22';
export const INSTALLER_FILE = '.butler/install.sh';

/**
 * A shell function that installs its argument into the current folder. BUTLER_SOURCE_TOKEN goes to the source's own
 * server, and is written nowhere.
 */
export const NPM_INSTALL = String.raw`npm_install() (
  site=$(printf '%s\n' "$1" | sed -n 's|^git+||; s|^\(https\{0,1\}://[^/]*\)/.*|\1|p')
  if [ -n "$site" ] && [ -n "$(printenv BUTLER_SOURCE_TOKEN)" ]; then
    export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="credential.$site.helper"
    export GIT_CONFIG_VALUE_0='!echo username=butler; echo "password=$BUTLER_SOURCE_TOKEN"; true'
    printf '%s/:_authToken=$%s\n' "$(printf '%s' "$site" | sed 's/^[a-z]*://')" '{BUTLER_SOURCE_TOKEN}' >.npmrc
  fi
  npm install --prefix . --no-audit --no-fund -- "$1"
)`;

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

${NPM_INSTALL}

tried=
install_from() {
  settings=$1
  source=$(setting source | sed "s/{version}/$(setting version)/g")
  case $source in "$tried") return 1 ;; *[/:]*) tried=$source ;; *) return 1 ;; esac
  (cd "$folder" && npm_install "$source")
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
echo '  If that is private, put a token that may read it in the secret BUTLER_SOURCE_TOKEN.' >&2
exit 1
`;

const install = (more = ''): string[] => ['tool=$(mktemp -d)', `sh "./$FLEET/${INSTALLER_FILE}" "$tool"${more}`];
const BUTLERCTL = '"$tool/node_modules/.bin/butlerctl"';

/** Runs in a checkout of the base. The head is only read, as Git objects. */
export const gateSteps = (flags: readonly string[], base = 'HEAD'): string[] => [
  ...install(' "$HEAD_COMMIT"'),
  `${BUTLERCTL} check --repo "./$FLEET" --base ${base} --head "$HEAD_COMMIT" --pr "$PULL_REQUEST" ${flags.join(' ')}`,
];

/** Runs in a checkout of the head, and runs its TypeScript. */
export const synthSteps = (): string[] => [
  ...install(),
  'unset BUTLER_SOURCE_TOKEN',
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
