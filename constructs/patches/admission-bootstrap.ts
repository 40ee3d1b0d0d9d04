// Rules for the configuration of machines, in a pool's template or in a control plane.
import { parseAllDocuments } from 'yaml';
import { differences } from '../../lib/data.js';
import { minorOf } from '../../lib/units.js';
import type { Subject, Violation } from './admission-rule.js';

const KUBEADM_LISTS = [
  ...['files', 'users', 'bootCommands', 'preKubeadmCommands', 'postKubeadmCommands'],
  ...['init', 'join'].map((step) => `${step}Configuration.nodeRegistration.kubeletExtraArgs`),
  ...['apiServer', 'controllerManager', 'scheduler', 'etcd.local'].map(
    (part) => `clusterConfiguration.${part}.extraArgs`,
  ),
];

function* listViolations({ patched, original }: Subject, paths: readonly string[]): Generator<Violation> {
  for (const path of paths) {
    const items = patched.list(path);
    if (patched.has(path) && items.length === 0) {
      const help = path.endsWith('Args') ? 'write a list of {name, value}' : 'write a list, or null to remove it';
      yield { message: `${path} is not a list with something in it`, help };
    } else if (original.list(path).some((own) => !items.some((item) => differences(own, item).length === 0))) {
      yield {
        severity: 'warning',
        message: `Butler's own ${path} are replaced, and machines may not join without them`,
        help: '`merge` replaces a list; append with an `add` operation whose path ends in /-',
      };
    }
  }
}

export function* kubeadmViolations(subject: Subject): Generator<Violation> {
  const { patched } = subject;
  yield* listViolations(subject, KUBEADM_LISTS);
  const paths = patched.items('files').map((file) => file.get('path'));
  for (const [index, file] of patched.items('files').entries()) {
    const path = file.get('path');
    if (typeof path !== 'string') yield { message: 'a file has no path', help: 'give it one' };
    else if (paths.indexOf(path) < index) yield { message: `two files have the path ${path}`, help: 'keep one' };
    else if (file.has('content') && file.has('contentFrom')) {
      yield { message: `the file ${path} has both content and contentFrom`, help: 'remove one' };
    }
  }
  if (patched.items('users').some((user) => user.has('passwd') && user.has('passwdFrom'))) {
    yield { message: 'a user has both passwd and passwdFrom', help: 'remove passwd' };
  }
  if (patched.get('format') === 'ignition' || patched.has('ignition')) {
    yield { message: 'Ignition needs a feature gate that is off', help: 'use an image with cloud-init' };
  }
}

export function* talosViolations(subject: Subject): Generator<Violation> {
  const { patched, original } = subject;
  yield* listViolations(subject, ['strategicPatches']);
  for (const patch of patched.list('strategicPatches')) {
    if (typeof patch === 'string' && parseAllDocuments(patch).every(({ errors }) => errors.length === 0)) continue;
    yield { message: 'an entry of strategicPatches is not YAML text', help: 'write it as a block, after `value: |`' };
  }
  if (patched.has('configPatches') && minorOf(String(original.get('talosVersion'))) >= 12) {
    const message = 'configPatches fail on the configuration of Talos 1.12, which has several documents';
    yield { message, help: 'append to strategicPatches' };
  }
}
