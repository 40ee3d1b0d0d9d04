// The part of Talos's API that the stand-in serves, by field number.
import { fromJSON, type ServiceDefinition } from '@grpc/proto-loader';

/** Each field is `TYPE NAME=NUMBER`, and `TYPE[]` is repeated. */
const MESSAGES: Record<string, string> = {
  Empty: '',
  Status: 'int32 code=1, string message=2',
  Metadata: 'string hostname=1, string error=2, Status status=3',
  Data: 'Metadata metadata=1, bytes bytes=2',
  ApplyRequest: 'bytes data=1, int32 mode=4',
  Reply: 'Metadata metadata=1',
  Replies: 'Reply[] messages=1',
  VersionInfo: 'string tag=1',
  Version: 'Metadata metadata=1, VersionInfo version=2',
  Versions: 'Version[] messages=1',
  Time: 'int64 seconds=1',
  Event: 'string msg=1, string state=2, Time ts=3',
  Events: 'Event[] events=1',
  Health: 'bool unknown=1, bool healthy=2',
  Service: 'string id=1, string state=2, Events events=3, Health health=4',
  Services: 'Metadata metadata=1, Service[] services=2',
  ServiceLists: 'Services[] messages=1',
};

function message(written: string) {
  const fields = [...written.matchAll(/(\w+)(\[\])? (\w+)=(\d+)/g)].map(([, type, repeated, name, id]) => [
    name,
    { type, id: Number(id), ...(repeated && { rule: 'repeated' }) },
  ]);
  return { fields: Object.fromEntries(fields) };
}

const unary = (requestType: string, responseType: string) => ({ requestType, responseType, comment: '' });
const stream = (requestType: string, responseType: string) => ({
  ...unary(requestType, responseType),
  responseStream: true,
});

const machine = {
  ApplyConfiguration: unary('ApplyRequest', 'Replies'),
  Bootstrap: unary('Empty', 'Replies'),
  Version: unary('Empty', 'Versions'),
  ServiceList: unary('Empty', 'ServiceLists'),
  Read: stream('Empty', 'Data'),
  Kubeconfig: stream('Empty', 'Data'),
  EtcdSnapshot: stream('Empty', 'Data'),
};

const definitions = fromJSON({
  nested: {
    ...Object.fromEntries(Object.entries(MESSAGES).map(([name, fields]) => [name, message(fields)])),
    machine: { nested: { MachineService: { methods: machine } } },
  },
});

export const MACHINE_SERVICE = definitions['machine.MachineService'] as ServiceDefinition;
