// The pod network comes before Flux, which needs it. It is installed as the release that Flux then takes over.
import { join } from 'node:path';
import type { Release, RemoteChart } from '../../constructs/addons/release.js';
import { toYaml } from '../../lib/yaml.js';
import { SECRET, type KubeClient } from '../../kube/index.js';
import { endMarkedProcess, runProgram } from '../../lib/node/processes.js';

export type ChartRelease = Release & { readonly chart: RemoteChart };

interface Helm {
  readonly env: NodeJS.ProcessEnv;
  /** The bootstrap's own. */
  readonly folder: string;
}

const chartArguments = ({ repository, name, version }: RemoteChart): string[] => [
  `--version=${version}`,
  ...(repository.startsWith('oci:') ? [`${repository.replace(/\/$/, '')}/${name}`] : [`--repo=${repository}`, name]),
];

/** None of the user's repositories, plugins or cluster settings. Their logins to registries stay. */
function environment({ env, folder }: Helm): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !/^HELM_(KUBE|NAMESPACE|DRIVER)/.test(name));
  return {
    ...Object.fromEntries(kept),
    HELM_REPOSITORY_CONFIG: join(folder, 'helm', 'repositories.yaml'),
    KUBECACHEDIR: join(folder, 'helm', 'discovery'),
    HELM_CACHE_HOME: join(folder, 'helm'),
    HELM_REPOSITORY_CACHE: join(folder, 'helm', 'repository'),
  };
}

/** Fails unless the chart can be fetched, and takes the release's values. */
export async function checkChart(release: ChartRelease, kubernetesVersion: string, helm: Helm): Promise<void> {
  const args = ['template', `--kube-version=${kubernetesVersion}`, '--values=-', `--namespace=${release.namespace}`];
  await runProgram('helm', [...args, release.releaseName, ...chartArguments(release.chart)], {
    env: environment(helm),
    input: toYaml(release.values),
    timeoutSeconds: 120,
  });
}

export async function installChart(
  release: ChartRelease,
  { client, kubeconfig }: { client: KubeClient; kubeconfig: string },
  helm: Helm,
): Promise<void> {
  const { releaseName, namespace } = release;
  const markFile = join(helm.folder, 'helm.pid');
  await endMarkedProcess(markFile);
  const labelSelector = `owner=helm,name=${releaseName}`;
  for (const { metadata } of (await client.list(SECRET, { namespace, labelSelector })).items) {
    // Helm refuses to go on from a revision that it was killed in. Its objects stay, and the next one adopts them.
    if (metadata.labels?.status?.startsWith('pending')) await client.delete(SECRET, metadata);
  }
  const args = ['upgrade', '--install', `--kubeconfig=${kubeconfig}`, `--namespace=${namespace}`, '--values=-'];
  await runProgram('helm', [...args, releaseName, ...chartArguments(release.chart)], {
    env: environment(helm),
    input: toYaml(release.values),
    timeoutSeconds: 600,
    markFile,
  });
}
