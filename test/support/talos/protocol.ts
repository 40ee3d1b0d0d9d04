// The part of Talos's API that the stand-in serves, by field number.
import { fromJSON, type MethodDefinition, type ServiceDefinition } from '@grpc/proto-loader';

/** Each field is `TYPE NAME=NUMBER`, and `TYPE[]` is repeated. */
const MESSAGES: Record<string, string> = {
  Empty: '',
  Status: 'int32 code=1, string message=2',
  Metadata: 'string hostname=1, string error=2, Status status=3',
  Data: 'Metadata metadata=1, bytes bytes=2',
  ApplyRequest: 'bytes data=1, int32 mode=4',
  ReadRequest: 'string path=1',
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
  Entry: 'string key=1, string value=2',
  ResourceMetadata:
    'string namespace=1, string type=2, string id=3, string version=4, string phase=6, Entry[] annotations=11',
  Spec: 'bytes proto=1, string yaml=2',
  Resource: 'ResourceMetadata metadata=1, Spec spec=2',
  ResourceReply: 'Resource resource=1',
  Definition: 'string type=1, string namespace=3, string[] aliases=5',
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
  Read: stream('ReadRequest', 'Data'),
  Kubeconfig: stream('Empty', 'Data'),
  EtcdSnapshot: stream('Empty', 'Data'),
};
const state = { Get: unary('Empty', 'ResourceReply'), List: stream('Empty', 'ResourceReply') };

const definitions = fromJSON({
  nested: {
    ...Object.fromEntries(Object.entries(MESSAGES).map(([name, fields]) => [name, message(fields)])),
    machine: { nested: { MachineService: { methods: machine } } },
    cosi: { nested: { resource: { nested: { State: { methods: state } } } } },
    Encoder: { methods: { Definition: unary('Definition', 'Empty') } },
  },
});

export const SERVICES = ['machine.MachineService', 'cosi.resource.State'].map(
  (name) => definitions[name] as ServiceDefinition,
);

const encoder = (definitions.Encoder as ServiceDefinition).Definition as MethodDefinition<object, object>;
export const encodeDefinition = encoder.requestSerialize;
