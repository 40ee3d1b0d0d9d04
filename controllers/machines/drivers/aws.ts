// EC2. It has no tasks, and its lists lag behind a launch, so the client token is what keeps a machine from being doubled.
import { gzipSync } from 'node:zlib';
import type { _InstanceType, BlockDeviceMapping, Filter, Image, Instance, VolumeType } from '@aws-sdk/client-ec2';
import type { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { AWS_SIZES } from '../../../crds/providers/aws.js';
import { MARK_TAG, type Creation, type DriverFactory, type Identity, type Machine } from '../driver.js';
import type { MachineDriver, Probe, Settings, Task, Vm } from '../driver.js';
import { finalError, httpError, imageNotFound, nameTaken, ProviderError, replayed } from '../errors.js';
import { taskFailure, unlessMissing } from '../errors.js';
import { AwsApi } from './aws-api.js';
import { subnetFor, subnetsOf } from './aws-network.js';
import { instanceTypeOf, OWN_NETWORKS, seenAs } from './common.js';

const LARGEST_USER_DATA = 16 * 1024;
const NOT_TERMINATED: Filter = {
  Name: 'instance-state-name',
  Values: ['pending', 'running', 'shutting-down', 'stopping', 'stopped'],
};

const tagged = (key: string, value: string): Filter => ({ Name: `tag:${key}`, Values: [value] });

function packed(userData: string): string {
  const bytes = gzipSync(userData);
  if (bytes.length <= LARGEST_USER_DATA) return bytes.toString('base64');
  throw finalError(
    'InvalidRequest',
    `the user data is ${bytes.length} bytes compressed, over EC2's ${LARGEST_USER_DATA}`,
    'shorten the patches',
  );
}

function volumesOf({ diskGB, extraDisks }: Machine, { RootDeviceName = '/dev/xvda' }: Image): BlockDeviceMapping[] {
  return [{ sizeGB: diskGB, storageClass: undefined }, ...extraDisks].map(
    ({ sizeGB, storageClass = 'gp3' }, index) => ({
      DeviceName: index === 0 ? RootDeviceName : `/dev/sd${String.fromCharCode('e'.charCodeAt(0) + index)}`,
      Ebs: { VolumeSize: sizeGB, VolumeType: storageClass as VolumeType, Encrypted: true, DeleteOnTermination: true },
    }),
  );
}

/** A token that has been used gives its instance again, even one that has ended. */
function failureOf({ State, StateReason }: Instance): ProviderError | undefined {
  if (State?.Name !== 'terminated') return undefined;
  const { Code = '', Message } = StateReason ?? {};
  if (!Code || Code.endsWith('InitiatedShutdown')) return replayed();
  return taskFailure(`AWS ended the instance: ${Message}`, { isFinal: Code.startsWith('Client.') });
}

class Aws implements MachineDriver {
  readonly lagSeconds = 180;

  constructor(
    private readonly api: AwsApi,
    private readonly settings: Settings<'aws'>,
    readonly site: string,
  ) {}

  probes(images: readonly string[]): Probe[] {
    const { api, settings } = this;
    const network: Probe = {
      subject: 'network',
      remedy: `in subnetIDs and securityGroupIDs, name ones that this account has in ${settings.region}`,
      async run() {
        const subnets = await subnetsOf(api, settings);
        const GroupIds = settings.securityGroupIDs;
        if (GroupIds?.length) await api.call((call) => api.ec2.describeSecurityGroups({ GroupIds }, call));
        return subnets.map(({ SubnetId, AvailabilityZone }) => `${SubnetId} is in ${AvailabilityZone}`).join(', ');
      },
    };
    return [
      {
        subject: 'credentials',
        remedy: 'give the AccessKeyID and SecretAccessKey of a user who can manage EC2 instances',
        run: () => this.instances(tagged(MARK_TAG, 'probe')).then(() => `EC2 in ${settings.region} accepts the key`),
      },
      ...images.map<Probe>((id) => ({
        subject: 'image',
        remedy: 'write the ID of an AMI, and allow ec2:DescribeImages',
        run: async () => `${id} is ${(await this.image(id)).Name}`,
      })),
      settings.subnetIDs?.length ? network : OWN_NETWORKS,
    ];
  }

  async vet(machine: Machine): Promise<void> {
    instanceTypeOf(machine, AWS_SIZES);
    await subnetFor(this.api, this.settings, machine);
    const target = machine.loadBalancerTarget;
    if (!target) return;
    const balancing = await this.loadBalancing();
    const found = await unlessMissing(
      this.api.call((call) => balancing.describeTargetGroups({ TargetGroupArns: [target] }, call)),
    );
    if (found?.TargetGroups?.[0]?.TargetType === 'instance') return;
    throw finalError('InvalidRequest', `there is no target group of instances ${target}`, 'give the ARN of one');
  }

  async find({ name, mark, knownID }: Identity): Promise<Vm | undefined> {
    const marked = await this.instances(tagged(MARK_TAG, mark));
    const ours = marked.find(({ InstanceId }) => InstanceId === knownID) ?? marked[0];
    if (!ours?.InstanceId) {
      const isAnothers = ({ Tags }: Instance): boolean =>
        !Tags?.some(({ Key, Value }) => Key === MARK_TAG && Value === mark);
      if ((await this.instances(tagged('Name', name))).some(isAnothers)) throw nameTaken(name);
      return undefined;
    }
    const state = ours.State?.Name;
    return {
      id: ours.InstanceId,
      state: state === 'running' || state === 'stopped' ? state : 'busy',
      addresses: ours.PrivateIpAddress ? [ours.PrivateIpAddress] : [],
      publicAddress: ours.PublicIpAddress,
    };
  }

  async create(machine: Machine, { key, userData, isInDoubt }: Creation): Promise<Task> {
    const { api, settings } = this;
    const Tags = Object.entries({ ...machine.labels, Name: machine.name, [MARK_TAG]: machine.mark }).map(
      ([Key, Value]) => ({ Key, Value }),
    );
    const nic = {
      DeviceIndex: 0,
      SubnetId: await subnetFor(api, settings, machine),
      Groups: settings.securityGroupIDs,
      AssociatePublicIpAddress: !!machine.publicAddress,
      DeleteOnTermination: true,
    };
    const launch = {
      ClientToken: key,
      MinCount: 1,
      MaxCount: 1,
      ImageId: machine.image,
      InstanceType: instanceTypeOf(machine, AWS_SIZES) as _InstanceType,
      UserData: userData && packed(userData),
      BlockDeviceMappings: volumesOf(machine, await this.image(machine.image)),
      NetworkInterfaces: [nic],
      // User data holds the cluster's keys, and one hop keeps it from pods that are not on the host's network.
      MetadataOptions: { HttpTokens: 'required' as const, HttpPutResponseHopLimit: 1 },
      TagSpecifications: (['instance', 'volume', 'network-interface'] as const).map((ResourceType) => ({
        ResourceType,
        Tags,
      })),
    };
    const { Instances = [] } = await api
      .call((call) => api.ec2.runInstances(launch, call))
      .catch((error) => {
        const code = error instanceof ProviderError ? error.details.code : undefined;
        if (code !== 'IdempotentParameterMismatch' && code !== 'IdempotentInstanceTerminated') throw error;
        throw isInDoubt && code === 'IdempotentParameterMismatch'
          ? new ProviderError('Settling', 'an earlier launch with other settings may still take effect')
          : replayed();
      });
    const failure = Instances[0] && failureOf(Instances[0]);
    if (failure) throw failure;
    return undefined;
  }

  async start(_machine: Machine, { id }: Vm): Promise<Task> {
    await this.api.call((call) => this.api.ec2.startInstances({ InstanceIds: [id] }, call));
    return undefined;
  }

  async join({ id }: Vm, TargetGroupArn: string): Promise<boolean> {
    const balancing = await this.loadBalancing();
    await this.api.call((call) => balancing.registerTargets({ TargetGroupArn, Targets: [{ Id: id }] }, call));
    return true;
  }

  async remove({ mark }: Identity): Promise<{ gone: boolean }> {
    const { api } = this;
    const instances = await this.instances(tagged(MARK_TAG, mark));
    const InstanceIds = instances.flatMap(({ InstanceId, State }) =>
      State?.Name === 'shutting-down' ? [] : (InstanceId ?? []),
    );
    if (InstanceIds.length > 0) await api.call((call) => api.ec2.terminateInstances({ InstanceIds }, call));
    return { gone: instances.length === 0 && (await this.removeLeftovers([tagged(MARK_TAG, mark)])) === 0 };
  }

  /** Gives how many there were. They go with their instance, unless somebody has said otherwise. */
  private async removeLeftovers(Filters: Filter[]): Promise<number> {
    const { api } = this;
    const volumes = (await api.pages((next, call) => api.ec2.describeVolumes({ Filters, ...next }, call))).flatMap(
      ({ Volumes = [] }) => Volumes,
    );
    const nics = (
      await api.pages((next, call) => api.ec2.describeNetworkInterfaces({ Filters, ...next }, call))
    ).flatMap(({ NetworkInterfaces = [] }) => NetworkInterfaces);
    for (const { VolumeId } of volumes.filter(({ State }) => State === 'available')) {
      await unlessMissing(api.call((call) => api.ec2.deleteVolume({ VolumeId }, call)));
    }
    for (const { NetworkInterfaceId } of nics.filter(({ Status }) => Status === 'available')) {
      await unlessMissing(api.call((call) => api.ec2.deleteNetworkInterface({ NetworkInterfaceId }, call)));
    }
    return volumes.filter(({ State }) => State !== 'deleted').length + nics.length;
  }

  private async instances(filter: Filter): Promise<Instance[]> {
    const Filters = [filter, NOT_TERMINATED];
    const pages = await this.api.pages((next, call) => this.api.ec2.describeInstances({ Filters, ...next }, call));
    // The SDK reads any XML as an answer with nothing in it.
    if (pages.some(({ Reservations }) => !Reservations)) throw httpError(502, 'the endpoint does not answer like EC2');
    return pages.flatMap(({ Reservations = [] }) => Reservations.flatMap(({ Instances = [] }) => Instances));
  }

  private async image(id: string): Promise<Image> {
    const found = await unlessMissing(this.api.call((call) => this.api.ec2.describeImages({ ImageIds: [id] }, call)));
    const [image] = found?.Images ?? [];
    if (image) return image;
    throw imageNotFound(
      id,
      `name an AMI that this account can use in ${this.settings.region}: each region has its own IDs`,
    );
  }

  private async loadBalancing(): Promise<ElasticLoadBalancingV2> {
    const { ElasticLoadBalancingV2 } = await import('@aws-sdk/client-elastic-load-balancing-v2');
    return new ElasticLoadBalancingV2(this.api.configFor(this.settings.loadBalancingEndpoint));
  }
}

export const aws: DriverFactory<'aws'> = (options) => {
  const { settings, credentials } = options;
  const place = settings.endpoint ? `${settings.region} at ${settings.endpoint}` : settings.region;
  return new Aws(new AwsApi(options), settings, seenAs(place, credentials.AccessKeyID));
};
