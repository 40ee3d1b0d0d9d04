import type { Catalog } from '../../crds/addon-definition.js';

const prometheusCharts = 'https://prometheus-community.github.io/helm-charts';
const grafanaCharts = 'https://grafana-community.github.io/helm-charts';
const victoriaCharts = 'https://victoriametrics.github.io/helm-charts';

/** A hosted control plane runs outside the cluster, so scraping these would only raise alerts that never clear. */
const withoutControlPlaneTargets = {
  kubeControllerManager: { enabled: false },
  kubeEtcd: { enabled: false },
  kubeScheduler: { enabled: false },
};

/** Node exporters listen on the host's network, so each stack needs its own port. `prometheus` keeps the usual 9100. */
function nodeExporterOn(port: number): Record<string, unknown> {
  return { 'prometheus-node-exporter': { service: { port, targetPort: port } } };
}

/** Metrics, logs and traces. Any of these can be installed beside any other. */
export const observabilityAddons: Catalog = {
  'metrics-server': {
    displayName: 'Metrics Server',
    description: 'CPU and memory figures for kubectl top and the horizontal pod autoscaler.',
    chart: {
      repository: 'https://kubernetes-sigs.github.io/metrics-server',
      name: 'metrics-server',
      defaultVersion: '3.13.1',
    },
    defaults: {
      namespace: 'kube-system',
      // Kubelets sign their own serving certificates.
      values: { args: ['--kubelet-insecure-tls'] },
    },
  },
  prometheus: {
    displayName: 'Prometheus',
    description: 'A Prometheus server with Alertmanager and exporters, without an operator.',
    chart: { repository: prometheusCharts, name: 'prometheus', defaultVersion: '29.27.0' },
    defaults: { namespace: 'monitoring', timeout: '10m', privileged: true },
  },
  'prometheus-operator': {
    displayName: 'Prometheus Operator',
    description: 'Prometheus run by its operator, with Alertmanager, Grafana, and Kubernetes dashboards and alerts.',
    chart: { repository: prometheusCharts, name: 'kube-prometheus-stack', defaultVersion: '88.5.3' },
    defaults: {
      namespace: 'monitoring',
      timeout: '15m',
      privileged: true,
      values: {
        ...withoutControlPlaneTargets,
        ...nodeExporterOn(9101),
        // kube-proxy serves its metrics on loopback only.
        kubeProxy: { enabled: false },
        prometheus: {
          prometheusSpec: {
            // Otherwise monitors and rules are ignored unless they carry this release's label.
            podMonitorSelectorNilUsesHelmValues: false,
            ruleSelectorNilUsesHelmValues: false,
            serviceMonitorSelectorNilUsesHelmValues: false,
            storageSpec: {
              volumeClaimTemplate: {
                spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '20Gi' } } },
              },
            },
          },
        },
      },
    },
  },
  grafana: {
    displayName: 'Grafana',
    description: 'Dashboards for metrics, logs and traces.',
    chart: { repository: grafanaCharts, name: 'grafana', defaultVersion: '12.11.1' },
    defaults: {
      namespace: 'grafana',
      timeout: '10m',
      values: {
        persistence: { enabled: true },
        // The old pod must release the volume before the new one can mount it.
        deploymentStrategy: { type: 'Recreate' },
      },
    },
  },
  'victoria-metrics': {
    displayName: 'VictoriaMetrics',
    description: 'A single VictoriaMetrics server run by its operator, with scraping, alerting and Grafana.',
    chart: { repository: victoriaCharts, name: 'victoria-metrics-k8s-stack', defaultVersion: '0.91.2' },
    defaults: {
      // Beside prometheus-operator, each stack's Grafana would load the other's default data source too.
      namespace: 'victoria-metrics',
      // The chart adds long suffixes to this, and the results must fit in 63 characters.
      releaseName: 'vm',
      timeout: '15m',
      privileged: true,
      values: { ...withoutControlPlaneTargets, ...nodeExporterOn(9102) },
    },
  },
  'victoria-logs': {
    displayName: 'VictoriaLogs',
    description: 'A single-server log store.',
    chart: { repository: victoriaCharts, name: 'victoria-logs-single', defaultVersion: '0.13.9' },
    defaults: { namespace: 'logging', timeout: '10m' },
  },
  loki: {
    displayName: 'Loki',
    description: 'A single-server log store for Grafana.',
    chart: { repository: grafanaCharts, name: 'loki', defaultVersion: '18.11.0' },
    defaults: {
      namespace: 'logging',
      timeout: '10m',
      values: {
        loki: {
          auth_enabled: false,
          commonConfig: { replication_factor: 1 },
          storage: { type: 'filesystem' },
          // Stored logs are read through this entry: add later ones, but never change it.
          schemaConfig: {
            configs: [
              {
                from: '2025-01-01',
                store: 'tsdb',
                object_store: 'filesystem',
                schema: 'v13',
                index: { prefix: 'index_', period: '24h' },
              },
            ],
          },
          // Loki keeps everything unless told otherwise, and would fill its volume.
          compactor: { retention_enabled: true, delete_request_store: 'filesystem' },
          limits_config: { retention_period: '168h' },
        },
        singleBinary: { replicas: 1 },
        backend: { replicas: 0 },
        read: { replicas: 0 },
        write: { replicas: 0 },
        // The caches reserve more memory than a small worker has, and the gateway needs a second node to be upgraded.
        chunksCache: { enabled: false },
        resultsCache: { enabled: false },
        gateway: { enabled: false },
      },
    },
  },
  'vector-agent': {
    displayName: 'Vector agent',
    description: 'Collects pod logs and host metrics on every node.',
    chart: { repository: 'https://helm.vector.dev', name: 'vector', defaultVersion: '0.56.0' },
    defaults: { namespace: 'vector', privileged: true, values: { role: 'Agent' } },
  },
  tempo: {
    displayName: 'Tempo',
    description: 'A single-server trace store for Grafana.',
    chart: { repository: grafanaCharts, name: 'tempo', defaultVersion: '2.2.4' },
    defaults: { namespace: 'tracing', timeout: '10m', values: { persistence: { enabled: true } } },
  },
  jaeger: {
    displayName: 'Jaeger',
    description: 'Collects traces, keeps them in memory and shows them.',
    chart: { repository: 'https://jaegertracing.github.io/helm-charts', name: 'jaeger', defaultVersion: '4.11.1' },
    defaults: { namespace: 'tracing' },
  },
  'otel-collector': {
    displayName: 'OpenTelemetry Collector',
    description: 'Receives, processes and forwards traces, metrics and logs.',
    chart: {
      repository: 'https://open-telemetry.github.io/opentelemetry-helm-charts',
      name: 'opentelemetry-collector',
      defaultVersion: '0.170.0',
    },
    defaults: {
      namespace: 'otel',
      values: {
        mode: 'deployment',
        image: { repository: 'ghcr.io/open-telemetry/opentelemetry-collector-releases/opentelemetry-collector-k8s' },
        command: { name: 'otelcol-k8s' },
      },
    },
  },
};
