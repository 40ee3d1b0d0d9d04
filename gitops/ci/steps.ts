// The shell that every forge's jobs share. What varies reaches it through the environment, never through its text.
import { SYNCED_MARK } from './ci.js';

export const NODE_VERSION = '22';
export const INSTALLER_FILE = '.butler/install.sh';

/** It must read butler.yaml before there is a tool to read it with. */
export const INSTALLER = String.raw`#!/bin/sh
${SYNCED_MARK}
# Usage: sh install.sh FOLDER. Installs the Butler that butler.yaml pins, as FOLDER/node_modules/.bin/butlerctl.
set -eu

setting() {
  tr -d '\r' <"$(dirname "$0")/../butler.yaml" |
    sed -n "/^tool:/,/^[^ #]/s/^  *$1: *//p" | sed -n 1p |
    sed "s/  *#.*//; s/^[\"']//; s/[\"' ]*\$//"
}

version=$(setting version)
source=$(setting source | sed "s/{version}/$version/g")
case $source in
*[/:]*) ;;
*)
  echo 'error: butler.yaml needs "version:" and "source:", a line each under "tool:".' >&2
  echo '  fix: give the Git or tarball URL that Butler is installed from, such as git+https://HOST/butler.git#v{version}' >&2
  exit 1
  ;;
esac

mkdir -p "$1"
cd "$1"
npm install --prefix . --no-audit --no-fund -- "$source"
`;

const INSTALL = ['tool=$(mktemp -d)', `sh "./$FLEET/${INSTALLER_FILE}" "$tool"`];
const BUTLERCTL = '"$tool/node_modules/.bin/butlerctl"';

/** Runs in a checkout of the base. The head is only read, as Git objects. */
export const gateSteps = (...flags: string[]): string[] => [
  ...INSTALL,
  `${BUTLERCTL} check --repo "./$FLEET" --base HEAD --head "$HEAD_COMMIT" --pr "$PULL_REQUEST" ${flags.join(' ')}`,
];

/** Runs in a checkout of the head, and runs its TypeScript. */
export const synthSteps = (): string[] => [
  ...INSTALL,
  'cd "./$FLEET"',
  'if [ -f package-lock.json ]; then npm ci --ignore-scripts; fi',
  `${BUTLERCTL} synth --check`,
];
