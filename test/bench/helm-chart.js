// A chart that emits the same objects as Butler. It is cut from Butler's output, and is given its hashes ready-made,
// so Helm does nothing but put names and addresses into text.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from './fleet.js';

export function renderedFiles(fleet) {
  const entries = readdirSync(join(fleet, 'rendered'), { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return new Map(
    paths
      .filter((path) => !path.includes('/rendered/charts/'))
      .sort()
      .map((path) => [path, readFileSync(path, 'utf8')]),
  );
}

const literal = (text) => text.replaceAll('{{', '{{ "{{" }}');

export function writeChart(chart, fleet, clusters) {
  const byCluster = new Map();
  for (const [path, text] of renderedFiles(fleet)) {
    const name = /app\d{5}/.exec(path.slice(fleet.length))?.[0] ?? 'platform';
    byCluster.set(name, (byCluster.get(name) ?? '') + text);
  }
  const values = clusters.map((cluster) => {
    const text = byCluster.get(cluster.name);
    // These hold the cluster's name, so they are replaced before it.
    const parts = [...text.matchAll(/\/parts: (.*)/g)].map(([, hashes], index) => [`parts${index}`, hashes]);
    const poolHash = /metallb-pool-values-(\w+)/.exec(text)?.[1];
    return { ...Object.fromEntries(parts), ...cluster, ...(poolHash && { poolHash }) };
  });
  const template = Object.entries(values[0]).reduce(
    (text, [field, value]) => text.replaceAll(value, `{{ .${field} }}`),
    literal(byCluster.get(clusters[0].name)),
  );
  writeFiles(chart, [
    ['Chart.yaml', 'apiVersion: v2\nname: fleet\nversion: 1.0.0\n'],
    ['templates/platform.yaml', literal(byCluster.get('platform'))],
    ['templates/clusters.yaml', `{{- range .Values.clusters }}\n${template}{{- end }}\n`],
    ['values.yaml', JSON.stringify({ clusters: values })],
  ]);
}
