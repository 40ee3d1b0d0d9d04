// The run's own control groups, below the caller's so that its limits still hold.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = '/sys/fs/cgroup';
const isUnified = existsSync(join(ROOT, 'cgroup.controllers'));

/** Where the groups of a run go: one folder for each hierarchy. In cgroup v2, a group with processes can have none. */
export const parentGroups = () =>
  isUnified
    ? [ROOT]
    : [...readFileSync('/proc/self/cgroup', 'utf8').matchAll(/^\d+:(?:name=)?(.*?):(.*)$/gm)]
        .map(([, controllers, path]) => join(ROOT, controllers || 'unified', path))
        .filter((path) => existsSync(path));

export function makeGroups(parents, name) {
  return parents.map((parent) => {
    const group = join(parent, name);
    mkdirSync(group);
    if (isUnified) {
      const controllers = readFileSync(join(parent, 'cgroup.controllers'), 'utf8');
      writeFileSync(join(parent, 'cgroup.subtree_control'), controllers.replace(/\w+/g, '+$&'));
      return group;
    }
    for (const file of ['cpuset.cpus', 'cpuset.mems'].map((each) => join(group, each))) {
      if (existsSync(file)) writeFileSync(file, readFileSync(file.replace(group, dirname(group))));
    }
    return group;
  });
}

export function removeGroup(group) {
  if (!existsSync(group)) return;
  for (const entry of readdirSync(group, { withFileTypes: true })) {
    if (entry.isDirectory()) removeGroup(join(group, entry.name));
  }
  rmdirSync(group);
}
