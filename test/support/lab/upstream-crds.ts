// Downloads other projects' CRDs, each file from one commit and with a known checksum. None of them is committed here.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump, load } from 'js-yaml';
import { createFetch } from '../../../lib/node/http.js';

export interface CrdSource {
  readonly folder: string;
  readonly repository: string;
  readonly commit: string;
  /** What the project's kustomization adds. Cluster API finds a provider's API version by them. */
  readonly labels?: Record<string, string>;
  /** The SHA-256 of each, by its path in the repository. */
  readonly files: Record<string, string>;
}

const sha256 = (bytes: string | Buffer) => createHash('sha256').update(bytes).digest('hex');
const pins = readFileSync(join(import.meta.dirname, 'upstream-crds.json'), 'utf8');

export const CRD_SOURCES: CrdSource[] = JSON.parse(pins);
/** Changes with the pins, so that an older download is never used. */
export const CRD_PINS_ID = sha256(pins).slice(0, 12);

/** KubeVirt publishes no CRD files: its operator makes them from schemas in a Go file. */
const kubeVirtCrds = (goSource: string) =>
  Object.entries({ VirtualMachine: 'vm', VirtualMachineInstance: 'vmi' }).map(([kind, short]) => {
    const singular = kind.toLowerCase();
    const schema = load(goSource.split(`"${singular}": \``)[1].split('`')[0]);
    const subresources = kind === 'VirtualMachine' ? { subresources: { status: {} } } : {};
    return {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `${singular}s.kubevirt.io` },
      spec: {
        group: 'kubevirt.io',
        names: { kind, singular, plural: `${singular}s`, shortNames: [short, `${short}s`], categories: ['all'] },
        scope: 'Namespaced',
        versions: [{ name: 'v1', served: true, storage: true, schema, ...subresources }],
      },
    };
  });

/** No webhook runs in the lab, so nothing may ask for a conversion or for a CA to be injected. */
function forLab({ apiVersion, kind, metadata, spec }: any, labels = {}) {
  delete spec.conversion;
  return { apiVersion, kind, metadata: { name: metadata.name, labels: { ...metadata.labels, ...labels } }, spec };
}

/** Fills `target` with a subfolder for each project, unless it is there. It appears whole or not at all. */
export async function downloadCrds(
  target: string,
  sources = CRD_SOURCES,
  origin = 'https://raw.githubusercontent.com',
) {
  if (existsSync(target)) return;
  mkdirSync(dirname(target), { recursive: true });
  const draft = mkdtempSync(`${target}-draft-`);
  const fetch = createFetch();
  async function download(url: string, checksum: string) {
    const response = await fetch(url, { signal: AbortSignal.timeout(60_000) }).catch((error) => {
      throw new Error(`cannot download ${url}: ${error.message}`);
    });
    if (!response.ok) throw new Error(`cannot download ${url}: HTTP ${response.status}`);
    const bytes = Buffer.from(await response.arrayBuffer());
    if (sha256(bytes) !== checksum) throw new Error(`${url} has the checksum ${sha256(bytes)}, not ${checksum}`);
    return bytes.toString();
  }
  try {
    for (const { folder, repository, commit, labels, files } of sources) {
      mkdirSync(join(draft, folder), { recursive: true });
      for (const [path, checksum] of Object.entries(files)) {
        const text = await download(`${origin}/${repository}/${commit}/${path}`, checksum);
        for (const crd of path.endsWith('.go') ? kubeVirtCrds(text) : [load(text) as any]) {
          const name = `${crd.spec.group}_${crd.spec.names.plural}.yaml`;
          writeFileSync(join(draft, folder, name), dump(forLab(crd, labels)));
        }
      }
    }
    // Another run may have finished first.
    if (!existsSync(target)) renameSync(draft, target);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
