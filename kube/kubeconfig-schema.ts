// The fields of a kubeconfig's entries. As in kubectl, unknown ones are ignored, and a null or "" is as good as absent.
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { KubeConfigError } from './errors.js';
import { placeOf, type Entry, type Section } from './kubeconfig-files.js';

const optional = <T>(type: z.ZodType<T>): z.ZodType<NonNullable<T> | undefined> =>
  type.nullish().transform((value) => value || undefined);
const list = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const text = optional(z.string('must be text: put it in quotes'));
const textOrEmpty = text.transform((value) => value ?? '');
const flag = optional(z.boolean('must be true or false, without quotes'));
const required = z.string('is missing').min(1, 'is missing');

const contextSchema = z.object({ cluster: textOrEmpty, user: textOrEmpty });

const clusterSchema = z.object({
  server: required,
  'tls-server-name': text,
  'insecure-skip-tls-verify': flag,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'proxy-url': text,
  'disable-compression': flag,
  extensions: list(z.object({ name: text, extension: z.unknown().optional() }).nullable()),
});

const execSchema = z.object({
  apiVersion: z.enum(
    ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'],
    'must be client.authentication.k8s.io/v1 or v1beta1: update the plugin, and have it write the kubeconfig again',
  ),
  command: required,
  args: list(textOrEmpty),
  env: list(z.object({ name: required, value: textOrEmpty })),
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: optional(z.enum(['', 'Never', 'IfAvailable', 'Always'], 'must be Never, IfAvailable or Always')),
});

const authProviderSchema = z.object({
  name: z.literal(
    'oidc',
    'must be oidc: for the others, use an exec plugin such as gke-gcloud-auth-plugin or kubelogin',
  ),
  config: z.object({
    'idp-issuer-url': required,
    'client-id': required,
    'client-secret': text,
    'idp-certificate-authority': text,
    'idp-certificate-authority-data': text,
    'id-token': text,
    'refresh-token': text,
  }),
});

const userSchema = z
  .object({
    'client-certificate': text,
    'client-certificate-data': text,
    'client-key': text,
    'client-key-data': text,
    token: text,
    tokenFile: text,
    username: text,
    password: text,
    as: text,
    'as-uid': text,
    'as-groups': list(textOrEmpty),
    'as-user-extra': optional(z.record(z.string(), list(textOrEmpty))),
    'auth-provider': optional(authProviderSchema),
    exec: optional(execSchema),
  })
  .refine(
    (user) =>
      user.as || !(user['as-uid'] || user['as-groups'].length || Object.keys(user['as-user-extra'] ?? {}).length),
    'has as-uid, as-groups or as-user-extra without as: name the user to impersonate',
  )
  .refine(
    (user) => !((user.token || user.tokenFile) && (user.username || user.password)),
    'has both a token and a password: remove one',
  )
  .refine((user) => !(user.exec && user['auth-provider']), 'has both exec and auth-provider: remove one')
  .refine(
    (user) =>
      !(user['client-certificate'] || user['client-certificate-data']) || user['client-key'] || user['client-key-data'],
    'has a client certificate without its key: add client-key or client-key-data',
  );

export type Cluster = z.output<typeof clusterSchema>;
export type User = z.output<typeof userSchema>;
export type Exec = z.output<typeof execSchema>;
export type OidcSettings = z.output<typeof authProviderSchema>['config'];

function read<T>(schema: z.ZodType<T>, section: Section, { name, body, file }: Entry): T {
  const result = schema.safeParse(body ?? {});
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${path.join('.') || 'it'} ${message}`);
  throw new KubeConfigError(`cannot use the ${section} ${name} of ${placeOf(file)}: ${faults.join('; ')}`);
}

const beside = ({ file = '' }: Entry, path?: string): string | undefined => path && resolve(dirname(file), path);

export const contextOf = (entry: Entry): z.output<typeof contextSchema> => read(contextSchema, 'context', entry);

export function clusterOf(entry: Entry): Cluster {
  const cluster = read(clusterSchema, 'cluster', entry);
  return { ...cluster, 'certificate-authority': beside(entry, cluster['certificate-authority']) };
}

export function userOf(entry: Entry): User {
  const user = read(userSchema, 'user', entry);
  for (const field of ['client-certificate', 'client-key', 'tokenFile'] as const)
    user[field] = beside(entry, user[field]);
  // A command without a slash is looked for on the PATH.
  if (user.exec?.command.includes('/')) user.exec.command = beside(entry, user.exec.command) ?? '';
  return user;
}
