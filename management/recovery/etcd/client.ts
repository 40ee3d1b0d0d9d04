import { Client, credentials, type ServiceError } from '@grpc/grpc-js';
import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { decoder, encoder, type KeyValue } from './messages.js';

export interface EtcdAccess {
  /** Where to connect: `host:port`. */
  readonly address: string;
  /** The name in its certificate, which is another when the address is a tunnel's. */
  readonly host: string;
  readonly tls?: { readonly authority: Buffer; readonly certificate?: Buffer; readonly key?: Buffer };
}

const CALL_SECONDS = 30;
const SNAPSHOT_SECONDS = 3600;
/** Under etcd's default limits for one transaction: 128 operations and 1.5 MiB. */
const BATCH = { keys: 100, bytes: 1024 * 1024 };

const deadline = (seconds: number): { deadline: number } => ({ deadline: Date.now() + seconds * 1000 });

/** As much of etcd's gRPC API as a backup and a restore need. Its JSON gateway refuses client certificates. */
export class Etcd {
  private readonly client: Client;

  constructor({ address, host, tls }: EtcdAccess) {
    const security = tls
      ? credentials.createSsl(tls.authority, tls.key, tls.certificate, {
          checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
        })
      : credentials.createInsecure();
    this.client = new Client(address, security, {
      // TLS allows no address as a server name.
      ...(tls && { 'grpc.ssl_target_name_override': isIP(host) ? 'etcd' : host }),
      'grpc.enable_http_proxy': 0,
      'grpc.max_receive_message_length': -1,
      'grpc.use_local_subchannel_pool': 1,
      // A snapshot may take long, but a peer that has gone silent must not.
      'grpc.keepalive_time_ms': CALL_SECONDS * 1000,
    });
  }

  async *snapshot(): AsyncGenerator<Buffer> {
    const path = '/etcdserverpb.Maintenance/Snapshot';
    const decode = decoder<{ blob: Buffer }>('SnapshotResponse');
    const stream = this.client.makeServerStreamRequest(path, encoder('Empty'), decode, {}, deadline(SNAPSHOT_SECONDS));
    for await (const { blob } of stream as AsyncIterable<{ blob: Buffer }>) yield blob;
  }

  async get(key: string): Promise<Buffer | undefined> {
    return (await this.range({ key: Buffer.from(key) }))[0]?.value;
  }

  /** `prefix` ends in a slash. */
  async hasKeysUnder(prefix: string): Promise<boolean> {
    const rangeEnd = Buffer.from(prefix.replace(/\/$/, '0'));
    return (await this.range({ key: Buffer.from(prefix), rangeEnd, limit: 1 })).length > 0;
  }

  async putAll(entries: Iterable<KeyValue>): Promise<void> {
    let [success, bytes]: [object[], number] = [[], 0];
    for (const requestPut of entries) {
      const size = requestPut.key.length + requestPut.value.length;
      if (success.length === BATCH.keys || (bytes > 0 && bytes + size > BATCH.bytes)) {
        await this.call('Txn', { success });
        [success, bytes] = [[], 0];
      }
      success.push({ requestPut });
      bytes += size;
    }
    if (success.length > 0) await this.call('Txn', { success });
  }

  async delete(key: string): Promise<void> {
    await this.call('DeleteRange', { key: Buffer.from(key) });
  }

  close(): void {
    this.client.close();
  }

  private async range(request: object): Promise<KeyValue[]> {
    return (await this.call<{ kvs: KeyValue[] }>('Range', request, 'RangeResponse')).kvs;
  }

  private call<T>(method: string, request: object, response = 'Empty'): Promise<T> {
    return new Promise((resolve, reject) => {
      const [path, encode] = [`/etcdserverpb.KV/${method}`, encoder(`${method}Request`)];
      const done = (error: ServiceError | null, value?: T): void => (error ? reject(error) : resolve(value as T));
      this.client.makeUnaryRequest(path, encode, decoder<T>(response), request, deadline(CALL_SECONDS), done);
    });
  }
}
