// The fields of etcd's v3 messages that we use.
import protobuf from 'protobufjs';

const { root } = protobuf.parse(`
  syntax = "proto3";
  message KeyValue { bytes key = 1; bytes value = 5; int64 lease = 6; }
  message Empty {}
  message SnapshotResponse { bytes blob = 3; }
  message RangeRequest { bytes key = 1; bytes range_end = 2; int64 limit = 3; }
  message RangeResponse { repeated KeyValue kvs = 2; }
  message PutRequest { bytes key = 1; bytes value = 2; }
  message DeleteRangeRequest { bytes key = 1; }
  message RequestOp { PutRequest request_put = 2; }
  message TxnRequest { repeated RequestOp success = 2; }
`);

export interface KeyValue {
  readonly key: Buffer;
  readonly value: Buffer;
}

export const encoder =
  (message: string) =>
  (value: object): Buffer =>
    Buffer.from(root.lookupType(message).encode(value).finish());

export function decoder<T>(message: string): (bytes: Buffer) => T {
  const type = root.lookupType(message);
  return (bytes) => type.toObject(type.decode(bytes), { defaults: true, longs: Number }) as T;
}
