// The parts that no cluster waits for.
import type * as z from 'zod';
import * as f from '../fields.js';
import { integer, list, matching, object, optional, required, section, text } from '../fields.js';
import { chartPart, enabled } from './parts.js';

const secretKey = f.nameRef.extend({
  key: required(matching(/^[-._a-zA-Z0-9]+$/, 'name an entry of the Secret'), 'The entry to read.'),
});

const client = object({
  id: required(text, 'The client ID.'),
  name: optional(text, 'Its name for people. Default: the ID.'),
  redirectURIs: optional(list(f.httpUrl), 'Where it may send people back to.'),
  public: optional(f.flag, 'It has no secret, like a CLI.'),
  secretRef: optional(secretKey, 'Its secret, in a Secret of butler-system.'),
});

const connector = object({
  id: required(text, "The connector's ID."),
  type: required(text, "One of Dex's types, such as oidc, github or ldap."),
  name: optional(text, 'Its name for people. Default: the ID.'),
  config: optional(f.freeform, "Dex's settings for that type."),
  secrets: optional(
    list(
      secretKey.extend({ field: required(matching(/^\w+$/, 'name one setting'), 'Such as clientSecret or bindPW.') }),
    ),
    'Settings that come from Secrets of butler-system.',
  ),
});

export const dex = chartPart.extend({
  host: optional(f.dnsName, 'Its host name. Default: dex.<domain>.'),
  clients: optional(list(client), 'Who may ask for tokens.'),
  connectors: optional(list(connector), 'Where people sign in.'),
});

const days = (description: string): z.ZodOptional<z.ZodInt> => optional(integer(1, 3650), description);

export const monitoring = chartPart.extend({
  prometheus: section('The Prometheus server. Default: on.', { enabled }),
  grafana: section('Dashboards. Default: on.', { enabled }),
  nodeExporter: section('Metrics of the Nodes. Default: on.', { enabled }),
});

const store = chartPart.extend({
  size: optional(f.size, "Its volume. Default: the chart's."),
});

export const longTermMetrics = store.extend({ retentionDays: days('How long metrics are kept. Default: 365.') });

export const logging = store.extend({
  retentionDays: days('How long logs are kept. Default: 7.'),
  agent: optional(chartPart, 'Vector, which collects them on every Node. Default: on.'),
});

const CRON_FIELD = '[-*/,0-9A-Za-z]+';
const schedule = matching(
  new RegExp(`^${CRON_FIELD}( ${CRON_FIELD}){4}$`),
  'write five cron fields, as in "0 3 * * *"',
);
const credentialsRef = required(f.nameRef, 'A Secret of butler-system with accessKeyID and secretAccessKey.');

const destination = object({
  name: required(f.dnsLabel.max(30, 'use at most 30 characters'), 'What Velero and the etcd backup call it.'),
  bucket: required(matching(/^[a-z0-9][-.a-z0-9]{1,61}[a-z0-9]$/, "write a bucket's name"), 'It must exist.'),
  endpoint: optional(f.httpUrl, "The S3 API. Default: AWS's."),
  region: optional(f.dnsLabel, 'Default: us-east-1.'),
  credentialsRef,
});

export const backup = object({
  enabled,
  destinations: optional(list(destination), 'S3 buckets.'),
  minio: optional(
    chartPart.extend({ size: optional(f.size, 'Its volume. Default: 100Gi.'), credentialsRef }),
    'An S3 server in this cluster, as destination `minio`. Default: off.',
  ),
  velero: optional(
    chartPart.extend({
      destination: optional(f.dnsLabel, 'Where it writes. Default: the first destination.'),
      schedule: optional(schedule, 'Default: "0 3 * * *".'),
      retentionDays: days('How long a backup is kept. Default: 30.'),
    }),
    'Backups of objects and volumes. Default: off.',
  ),
  etcd: section(
    "Snapshots of the hosted control planes' etcd, encrypted to the platform's age recipients. Default: off.",
    {
      enabled,
      destinations: optional(list(f.dnsLabel).min(1), 'Where it writes. Default: all.'),
      schedule: optional(schedule, 'Default: "0 * * * *".'),
      retentionDays: days('How long a snapshot is kept. Default: 7.'),
    },
  ),
});
