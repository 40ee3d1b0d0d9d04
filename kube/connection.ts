// What a request to the API server needs besides its path: TLS settings, credentials, and an agent.
import { setMaxListeners } from 'node:events';
import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import type { ClientConfig } from './config.js';
import { Credentials, type Identity } from './credentials.js';
import { asError, KubeConfigError } from './errors.js';
import { proxyAgent, proxyFor } from './proxy.js';

interface Pool {
  readonly certificates: string;
  readonly agent: Promise<Agent>;
  readonly dialling: AbortController;
}

const base64 = (pem?: string): string | undefined => pem && Buffer.from(pem).toString('base64');

async function tlsOptions({ server, cluster, user }: ClientConfig, { cert, key }: Identity): Promise<RequestOptions> {
  const name = cluster['tls-server-name'];
  const isSecure = /^https:/i.test(server);
  const hasCertificate = isSecure && (user['client-certificate'] ?? user['client-certificate-data']);
  // Not the library's index, so that the bundle can leave its generated API out.
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: new URL(server).href,
      caFile: cluster['certificate-authority'],
      caData: cluster['certificate-authority-data'],
      // The library allows plain HTTP only with this.
      skipTLSVerify: cluster['insecure-skip-tls-verify'] ?? !isSecure,
      tlsServerName: name && !isIP(name) ? name : undefined,
    },
    hasCertificate
      ? {
          name: 'user',
          certFile: user['client-certificate'],
          certData: user['client-certificate-data'],
          keyFile: user['client-key'],
          keyData: user['client-key-data'],
        }
      : { name: 'user', certData: base64(cert), keyData: base64(key) },
  );
  // Go trusts each certificate of an authority's file, also one that is not a root.
  const options: RequestOptions & Pick<ConnectionOptions, 'allowPartialTrustChain'> = { allowPartialTrustChain: true };
  // An address cannot be sent as a server name.
  if (name && isIP(name)) {
    options.servername = '';
    options.checkServerIdentity = (_, presented) => checkServerIdentity(name, presented);
  }
  await config.applyToHTTPSOptions(options);
  return options;
}

export class Connection {
  readonly credentials: Credentials;
  readonly proxy?: URL;
  private plugins = new AbortController();
  private pool?: Pool;

  constructor(
    private readonly config: ClientConfig,
    timeoutSeconds: number,
  ) {
    this.credentials = new Credentials(config, () => ({ timeoutSeconds, signal: this.plugins.signal }));
    this.proxy = proxyFor(config.server, config.cluster['proxy-url'], process.env);
  }

  /** Asked afresh for each call, since tokens and certificates rotate. Connections are kept until a certificate does. */
  async options(): Promise<RequestOptions> {
    const { server } = this.config;
    try {
      const identity = await this.credentials.identity();
      const options = await tlsOptions(this.config, identity);
      const certificates = [options.ca, options.cert].map((pem) => pem?.toString()).join();
      if (this.pool?.certificates !== certificates) this.pool = this.newPool(certificates, options);
      return { ...options, headers: identity.headers, agent: await this.pool.agent };
    } catch (error) {
      throw new KubeConfigError(`cannot get credentials for ${server}: ${asError(error).message.trim()}`);
    }
  }

  /** Drops every connection to the proxy. Its agent cannot give up on one alone that the proxy leaves unanswered. */
  hangUpOnProxy(): void {
    if (!this.proxy) return;
    this.pool?.dialling.abort();
    this.pool = undefined;
  }

  /** Drops open connections, and ends a plugin that still runs. */
  close(): void {
    void this.pool?.agent.then((agent) => agent.destroy());
    this.hangUpOnProxy();
    this.plugins.abort();
    this.plugins = new AbortController();
  }

  private newPool(certificates: string, { agent, ca, rejectUnauthorized, servername }: RequestOptions): Pool {
    const dialling = new AbortController();
    setMaxListeners(0, dialling.signal);
    const toProxy = {
      ca,
      rejectUnauthorized,
      ...(servername && { servername }),
      keepAlive: true,
      signal: dialling.signal,
    };
    return {
      certificates,
      dialling,
      agent: this.proxy
        ? proxyAgent(this.proxy, this.config.server, toProxy)
        : Promise.resolve(Object.assign(agent as Agent, { keepAlive: true })),
    };
  }
}
