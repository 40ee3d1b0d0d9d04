// Lets a push wake Flux, which otherwise looks once a minute. A delivery can only make it fetch.
import { hash, randomBytes } from 'node:crypto';
import { FLEET_SOURCE, FLUX_NAMESPACE as namespace } from '../../constructs/upstream/flux.js';
import type { ForgeType } from '../../crds/fleet-settings.js';
import type { Webhook } from '../../gitops/forges/forge.js';
import type { Workspace } from '../../gitops/workspace.js';
import { SECRET, type KubeClient } from '../../kube/index.js';
import { getAt } from '../../lib/data.js';
import { ButlerError, UsageMistake } from '../../lib/errors.js';
import { apply, DEPLOYMENT, mergeSecret } from './cluster.js';
import type { EngineManifests } from './engine-manifests.js';
import type { InstallPlan } from './plan.js';

const RECEIVER = { name: 'butler', namespace };
const TOKEN = { name: 'butler-webhook', namespace };
const CONTROLLER = { name: 'notification-controller', namespace };

const LIKE_GITHUB = { type: 'github', events: ['ping', 'push'] };
const DIALECTS: Readonly<Record<ForgeType, { type: string; events?: string[] }>> = {
  github: LIKE_GITHUB,
  gitea: LIKE_GITHUB,
  gitlab: { type: 'gitlab', events: ['Push Hook'] },
  git: { type: 'generic-hmac' },
};

export interface WebhookReport {
  readonly url: string;
  /** `manual`: Butler could not tell the forge. */
  readonly action: 'added' | 'kept' | 'manual';
}

/** Makes every refusal before anything is written. `toApply` is empty where the cluster keeps its engine. */
export async function checkWebhook(
  client: KubeClient,
  { settings, installer }: InstallPlan,
  address: string,
  toApply: EngineManifests['objects'],
): Promise<void> {
  if (!/^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?$/.test(address) || !URL.canParse(address))
    throw new UsageMistake(
      '--webhook-url takes an address with no credentials or query, such as https://flux.example.com',
    );
  if (installer.namespace !== namespace)
    throw new ButlerError(
      `--webhook-url is for Flux, and this fleet's engine is ${settings.engine}`,
      `point the forge's webhook at /api/webhook of ${installer.title}'s server`,
    );
  const isComing = toApply.some(({ kind, metadata }) => kind === DEPLOYMENT.kind && metadata.name === CONTROLLER.name);
  if (!isComing && !(await client.get(DEPLOYMENT, CONTROLLER)))
    throw new ButlerError(`Flux has no ${CONTROLLER.name} to receive a webhook`, 'add it, or leave out --webhook-url');
}

/** The secret is made once, so the address stays the same. */
async function addReceiver(client: KubeClient, forge: ForgeType, address: string): Promise<Webhook> {
  const stored = getAt(await client.get(SECRET, TOKEN), ['data', 'token']);
  const secret = typeof stored === 'string' ? atob(stored) : randomBytes(32).toString('hex');
  await mergeSecret(client, TOKEN, { token: secret });
  await apply(client, {
    apiVersion: 'notification.toolkit.fluxcd.io/v1',
    kind: 'Receiver',
    metadata: RECEIVER,
    spec: { ...DIALECTS[forge], secretRef: { name: TOKEN.name }, resources: [FLEET_SOURCE] },
  });
  // Flux works the path out in this way, and may not be running yet to say so.
  const path = `/hook/${hash('sha256', secret + RECEIVER.name + namespace)}`;
  return { url: address.replace(/\/+$/, '') + path, secret };
}

export async function setUpWebhook(
  client: KubeClient,
  workspace: Workspace,
  { settings, notify }: InstallPlan,
  address: string,
): Promise<WebhookReport> {
  const webhook = await addReceiver(client, settings.forge, address);
  const { url } = webhook;
  try {
    const { services } = (await workspace.connect({ fetch: false })).forge;
    if (services) return { url, action: (await services.ensureWebhook(webhook)) ? 'added' : 'kept' };
  } catch (error) {
    if (!(error instanceof ButlerError)) throw error;
    notify(`warning: the forge has no webhook yet: ${error.message}`);
  }
  notify(
    `Have each push sent as JSON to ${url}\nIts secret is the entry token of the Secret ${TOKEN.name} in ${namespace}.`,
  );
  return { url, action: 'manual' };
}
