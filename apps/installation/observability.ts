// Metrics and logs of the management cluster.
import type { Mapping } from '../../lib/data.js';
import type { InstallationLayer } from '../fleet.js';
import { chartRelease, privilegedNamespace } from './charts.js';
import { routeTo } from './ingress.js';
import type { Context } from './model.js';
import { whenOn } from './parts.js';

const LOGS_NAMESPACE = 'logging-system';
const LOKI = `http://loki.${LOGS_NAMESPACE}.svc:3100`;
const LONG_TERM = { name: 'long-term-metrics', url: 'http://long-term-metrics.monitoring.svc:8428' };

function grafanaValues(context: Context): Mapping {
  const { monitoring, logging, longTermMetrics } = context.parts;
  if (!whenOn(monitoring?.grafana, true)) return { enabled: false };
  const route = routeTo(context, 'grafana');
  const source = (name: string, type: string, url: string): Mapping => ({ name, type, url, access: 'proxy' });
  return {
    additionalDataSources: [
      ...(logging ? [source('Logs', 'loki', LOKI)] : []),
      ...(longTermMetrics ? [source('Long-term metrics', 'prometheus', LONG_TERM.url)] : []),
    ],
    ...(route && {
      ingress: {
        enabled: true,
        ingressClassName: route.className,
        annotations: route.annotations,
        hosts: [route.host],
        tls: route.tls,
      },
    }),
  };
}

export function monitoringLayer(context: Context): InstallationLayer {
  const { monitoring, longTermMetrics } = context.parts;
  const layer = { name: 'monitoring', after: ['longhorn'], isOptional: true };
  const hasPrometheus = !!monitoring && !!whenOn(monitoring.prometheus, true);
  if (longTermMetrics && !hasPrometheus) {
    const message = 'long-term metrics come from Prometheus, which is off';
    context.refuse(['longTermMetrics'], message, 'switch monitoring and its prometheus on');
  }
  if (!monitoring) return layer;
  const remoteWrite = longTermMetrics ? [{ url: `${LONG_TERM.url}/api/v1/write` }] : [];
  const values = {
    prometheus: { enabled: hasPrometheus, prometheusSpec: { remoteWrite } },
    nodeExporter: { enabled: !!whenOn(monitoring.nodeExporter, true) },
    grafana: grafanaValues(context),
  };
  const stack = chartRelease(context, 'prometheus-operator', monitoring, { values });
  const releases = [stack];
  if (longTermMetrics) {
    const { retentionDays = 365, size } = longTermMetrics;
    const server = {
      fullnameOverride: LONG_TERM.name,
      retentionPeriod: `${retentionDays}d`,
      ...(size && { persistentVolume: { size } }),
    };
    releases.push(chartRelease(context, 'victoria-metrics-single', longTermMetrics, { values: { server } }));
  }
  return { ...layer, releases, objects: [privilegedNamespace(stack)] };
}

/** The chart passes this through Helm's templates, so Vector's own are quoted. */
const logField = (name: string): string => `{{ "{{ kubernetes.${name} }}" }}`;

const VECTOR = {
  customConfig: {
    data_dir: '/vector-data-dir',
    sources: { pods: { type: 'kubernetes_logs' } },
    sinks: {
      loki: {
        type: 'loki',
        inputs: ['pods'],
        endpoint: LOKI,
        encoding: { codec: 'json' },
        labels: { namespace: logField('pod_namespace'), container: logField('container_name') },
      },
    },
  },
  // It listens on no port, and a Service must have one.
  service: { enabled: false },
  serviceHeadless: { enabled: false },
};

export function loggingLayer(context: Context): InstallationLayer {
  const { logging } = context.parts;
  const layer = { name: 'logging', after: ['longhorn'], isOptional: true };
  if (!logging) return layer;
  const { retentionDays = 7, size } = logging;
  const namespace = LOGS_NAMESPACE;
  const values = {
    loki: { limits_config: { retention_period: `${retentionDays * 24}h` } },
    singleBinary: { persistence: { enableStatefulSetAutoDeletePVC: false, ...(size && { size }) } },
  };
  const loki = chartRelease(context, 'loki', logging, { namespace, values });
  const agent = whenOn(logging.agent, true);
  const vector = agent && chartRelease(context, 'vector-agent', agent, { namespace, values: VECTOR });
  return { ...layer, releases: vector ? [loki, vector] : [loki], objects: [privilegedNamespace(loki)] };
}
