// moto, behind a front that adds what EC2 documents and moto lacks: client tokens, late and paged lists, and checks of
// the key, the image and the size of user data. Its network is in 127.0.0.0/8, and no public address of its is dialled.
import { gunzipSync } from 'node:zlib';
import * as ec2 from '@aws-sdk/client-ec2';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { freePort, labProgram } from '../lab/index.js';
import { probe } from '../lab/probe.js';
import { startInSandbox } from '../lab/sandbox.js';
import { forward, startFront, type Authority, type Call, type Reply } from './front.js';
import { Clock, type Site } from './site.js';

const KEY = { AccessKeyID: 'AKIAEXAMPLEBUTLER', SecretAccessKey: 'aws-secret-key' };
const region = 'eu-west-1';
const XML = { 'content-type': 'text/xml' };

export const refusal = (status: number, code: string, message: string): Reply => ({
  status,
  headers: XML,
  body: `<Response><Errors><Error><Code>${code}</Code><Message>${message}</Message></Error></Errors><RequestID>1</RequestID></Response>`,
});
const actionOf = ({ text }: Call) => new URLSearchParams(text).get('Action') ?? '';

const startMoto = () =>
  startInSandbox('moto', async (sandbox) => {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const env = { MOTO_EC2_LOAD_DEFAULT_AMIS: 'false', AWS_EC2_METADATA_DISABLED: 'true' };
    const daemon = sandbox.spawn(labProgram('moto_server'), ['-H', '127.0.0.1', '-p', String(port)], { env });
    await daemon.ready(() => probe(`${url}/moto-api/`));
    return { url };
  });

async function furnish(client: ec2.EC2) {
  const { VpcId } = (await client.createVpc({ CidrBlock: '127.0.0.0/16' })).Vpc!;
  const subnet = async (CidrBlock: string) =>
    (await client.createSubnet({ VpcId, CidrBlock, AvailabilityZone: `${region}a` })).Subnet!.SubnetId!;
  const [outer, inner] = [await subnet('127.0.20.0/24'), await subnet('127.0.21.0/24')];
  const GatewayId = (await client.createInternetGateway()).InternetGateway!.InternetGatewayId;
  const { RouteTableId } = (await client.createRouteTable({ VpcId })).RouteTable!;
  await client.attachInternetGateway({ VpcId, InternetGatewayId: GatewayId });
  await client.createRoute({ RouteTableId, GatewayId, DestinationCidrBlock: '0.0.0.0/0' });
  await client.associateRouteTable({ RouteTableId, SubnetId: outer });
  const { GroupId } = await client.createSecurityGroup({ VpcId, GroupName: 'talos', Description: 'talos' });
  const { ImageId } = await client.registerImage({ Name: 'talos' });
  return { vpcID: VpcId, subnetIDs: [outer, inner], securityGroupIDs: [GroupId], image: ImageId! };
}

export async function startAws(authority: Authority) {
  const moto = await startMoto();
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  const config = { endpoint: moto.url, region, credentials, defaultsMode: 'standard' as const };
  const [client, balancing] = [new ec2.EC2(config), new ElasticLoadBalancingV2(config)];
  const { image, ...network } = await furnish(client);
  const group = { Name: 'api', Protocol: 'TCP' as const, Port: 6443, VpcId: network.vpcID };
  const { TargetGroupArn } = (await balancing.createTargetGroup(group)).TargetGroups![0]!;
  const clock = new Clock();
  const tokens = new Map<string, { parameters: string; id: string; reply: string }>();
  const unlisted = new Set<string>();
  let failure: Reply | undefined;
  let isCrowded = false;

  const instances = async (InstanceIds?: string[]) =>
    (await client.describeInstances({ InstanceIds })).Reservations!.flatMap(({ Instances }) => Instances!);
  const live = async () => (await instances()).filter(({ State }) => State!.Name !== 'terminated');

  async function launch(call: Call): Promise<Reply> {
    const form = new URLSearchParams(call.text);
    const earlier = tokens.get(form.get('ClientToken')!);
    if (earlier && earlier.parameters !== call.text)
      return refusal(400, 'IdempotentParameterMismatch', 'other arguments');
    if (earlier) {
      const state = (await instances([earlier.id]))[0]!.State!.Name;
      return { headers: XML, body: earlier.reply.replace(/<name>(pending|running)</, `<name>${state}<`) };
    }
    const cause = failure;
    if (cause) return ((failure = undefined), cause);
    if (form.get('ImageId') !== image) return refusal(400, 'InvalidAMIID.NotFound', 'The image id does not exist');
    if (Buffer.from(form.get('UserData') ?? '', 'base64').length > 16384) {
      return refusal(400, 'InvalidParameterValue', 'User data is limited to 16384 bytes');
    }
    const reply = await forward(moto.url, call);
    const id = /<instanceId>(.*?)</.exec(reply.body)?.[1];
    if (!id) return reply;
    tokens.set(form.get('ClientToken')!, { parameters: call.text, id, reply: reply.body });
    unlisted.add(id);
    clock.later(() => unlisted.delete(id));
    return reply;
  }

  async function describe(call: Call): Promise<Reply> {
    const form = new URLSearchParams(call.text);
    const action = actionOf(call);
    const empty = (more = '') => ({
      headers: XML,
      body: `<${action}Response><reservationSet/>${more}</${action}Response>`,
    });
    if (isCrowded && !form.has('NextToken')) return empty('<nextToken>second</nextToken>');
    form.delete('NextToken');
    const reply = await forward(moto.url, { ...call, text: form.toString() });
    return [...unlisted].some((id) => reply.body.includes(id)) ? empty() : reply;
  }

  const front = await startFront(authority, (call) => {
    if (!call.headers.authorization?.includes(`Credential=${KEY.AccessKeyID}/`)) {
      return refusal(401, 'AuthFailure', 'AWS was not able to validate the provided access credentials');
    }
    const action = actionOf(call);
    if (action === 'RunInstances') return launch(call);
    return /^Describe(Instances|Volumes|NetworkInterfaces)$/.test(action) ? describe(call) : forward(moto.url, call);
  });

  async function seen({ InstanceId, Tags = [], State, BlockDeviceMappings = [], ...instance }: ec2.Instance) {
    const VolumeIds = BlockDeviceMappings.map(({ Ebs }) => Ebs!.VolumeId!);
    const { Volumes = [] } = await client.describeVolumes({ VolumeIds });
    const { UserData } = await client.describeInstanceAttribute({ InstanceId, Attribute: 'userData' });
    return {
      name: Tags.find(({ Key }) => Key === 'Name')!.Value!,
      ...{ isRunning: State!.Name === 'running', instanceType: instance.InstanceType, labels: JSON.stringify(Tags) },
      ...{ address: instance.PrivateIpAddress, publicAddress: instance.PublicIpAddress, subnet: instance.SubnetId },
      disksGB: VolumeIds.map((id) => Volumes.find(({ VolumeId }) => VolumeId === id)!.Size!),
      userData: UserData?.Value ? gunzipSync(Buffer.from(UserData.Value, 'base64')).toString() : undefined,
    };
  }

  const site = {
    front,
    client,
    moto,
    settings: { endpoint: front.url, loadBalancingEndpoint: front.url, caBundle: front.ca, region, ...network },
    credentials: KEY,
    image,
    instanceType: 'c7i.xlarge',
    loadBalancer: {
      name: TargetGroupArn!,
      members: async () => (await balancing.describeTargetHealth({ TargetGroupArn })).TargetHealthDescriptions!.length,
    },
    wrong: {
      credentials: { AccessKeyID: 'AKIAEXAMPLEOTHER', SecretAccessKey: 'wrong-aws-secret' },
      image: 'ami-0123456789abcdef0',
      network: { subnetIDs: ['subnet-0123456789abcdef0'] },
    },
    throttled: refusal(503, 'RequestLimitExceeded', 'Request limit exceeded.'),
    isWrite: (call: Call) => !actionOf(call).startsWith('Describe'),
    tick: clock.tick,
    async reset() {
      [failure, isCrowded] = [undefined, false];
      for (const each of [tokens, unlisted]) each.clear();
      clock.reset();
      const InstanceIds = (await live()).map(({ InstanceId }) => InstanceId!);
      if (InstanceIds.length > 0) await client.terminateInstances({ InstanceIds });
    },
    machines: async () => Promise.all((await live()).map(seen)),
    inventory: async () => [
      ...(await live()).map(({ InstanceId }) => InstanceId!),
      ...(await client.describeVolumes()).Volumes!.map(({ VolumeId }) => VolumeId!),
    ],
    async addForeign(name: string) {
      const TagSpecifications = [{ ResourceType: 'instance' as const, Tags: [{ Key: 'Name', Value: name }] }];
      await client.runInstances({
        ImageId: image,
        MinCount: 1,
        MaxCount: 1,
        SubnetId: network.subnetIDs[1],
        TagSpecifications,
      });
    },
    crowd: () => void (isCrowded = true),
    failNext(cause: string) {
      failure =
        cause === 'quota'
          ? refusal(400, 'VcpuLimitExceeded', 'You have requested more vCPU capacity than your quota allows.')
          : refusal(500, 'InsufficientInstanceCapacity', 'We currently do not have sufficient capacity.');
    },
  };
  return site satisfies Site;
}
