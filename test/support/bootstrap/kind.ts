// A stand-in for the `kind` program, whose one cluster is an API server that runs already.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// As KIND's documented commands behave: a name is taken once, and deleting a cluster that is not there succeeds.
const SCRIPT = `#!/bin/sh
here=$(dirname "$0")
echo "$*" >> "$here/calls"
if [ -e "$here/no-engine" ]; then echo 'ERROR: Cannot connect to the Docker daemon' >&2; exit 1; fi
command="$1 $2"; shift 2
name=kind; kubeconfig="$HOME/.kube/config"
for flag; do
  case $flag in
    --name=*) name=\${flag#*=} ;;
    --kubeconfig=*) kubeconfig=\${flag#*=} ;;
    --wait=* | --image=*) ;;
    *) echo "ERROR: unknown flag: $flag" >&2; exit 1 ;;
  esac
done
cluster="$here/clusters/$name"
case $command in
  'get clusters') ls "$here/clusters" ;;
  'get kubeconfig') [ -s "$cluster" ] && cat "$cluster" ;;
  'delete cluster') rm -f "$cluster" ;;
  'create cluster')
    if [ -e "$cluster" ]; then echo "ERROR: node(s) already exist for a cluster with the name $name" >&2; exit 1; fi
    touch "$cluster"
    if [ -e "$here/fails-once" ]; then rm "$here/fails-once"; echo 'ERROR: failed to init node with kubeadm' >&2; exit 1; fi
    mkdir -p "$(dirname "$kubeconfig")" && tee "$cluster" < "$here/kubeconfig" > "$kubeconfig" ;;
  *) echo "ERROR: unknown command $command" >&2; exit 1 ;;
esac
`;

export function installKind(folder: string, kubeconfigText = '') {
  const path = (name: string) => join(folder, name);
  mkdirSync(path('clusters'), { recursive: true });
  writeFileSync(path('kind'), SCRIPT, { mode: 0o755 });
  writeFileSync(path('kubeconfig'), kubeconfigText);
  return {
    path,
    set: (fault: 'no-engine' | 'fails-once') => writeFileSync(path(fault), ''),
    /** How often it was asked to make a cluster. */
    creations: () =>
      existsSync(path('calls')) ? (readFileSync(path('calls'), 'utf8').match(/^create/gm)?.length ?? 0) : 0,
  };
}
