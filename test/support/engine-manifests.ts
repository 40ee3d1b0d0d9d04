import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportedFlux } from './lab/crds.js';
import { definitionIn } from './recovery/definitions.js';

const SLOW_AND_UNUSED = /^ {2}name: (?!gitrepositories|kustomizations)\w+\.\w+\.toolkit\.fluxcd\.io$/m;

/**
 * Writes a file for `--engine-manifests`. The lab's flux command is 2.8, which `install` refuses, so its output is
 * given the image tags of a later release. No pod runs them. Unless `whole`, it has only the CRDs of the root sync.
 */
export async function writeFluxManifests(folder: string, minor = 9, { whole = true } = {}) {
  const path = join(folder, `flux-2.${minor}.yaml`);
  const text = await exportedFlux();
  const documents = text.split(/^---\n/m).filter((each) => whole || !SLOW_AND_UNUSED.test(each));
  writeFileSync(path, documents.join('---\n').replace(/(kustomize-controller:v1)\.\d+/, `$1.${minor}`));
  return path;
}

/** Argo CD's real CRDs of Applications and projects, and the outline of the rest of its install.yaml, which names no namespace. */
export function writeArgoManifests(folder: string, version = '3.2.0') {
  const workload = (kind: string, name: string) => ({
    apiVersion: 'apps/v1',
    kind,
    metadata: { name },
    spec: {
      selector: { matchLabels: { name } },
      template: {
        metadata: { labels: { name } },
        spec: { containers: [{ name, image: `quay.io/argoproj/argocd:v${version}` }] },
      },
    },
  });
  const data = { ssh_known_hosts: 'forge.example.org ssh-ed25519 AAAAupstream\n' };
  const objects = [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-ssh-known-hosts-cm' }, data },
    workload('StatefulSet', 'argocd-application-controller'),
    workload('Deployment', 'argocd-repo-server'),
  ];
  const crds = ['applications', 'appprojects'].map((each) => definitionIn(`argo-cd/argoproj.io_${each}.yaml`));
  const path = join(folder, `argocd-${version}.yaml`);
  writeFileSync(path, [...crds, ...objects].map((each) => JSON.stringify(each)).join('\n---\n'));
  return path;
}
