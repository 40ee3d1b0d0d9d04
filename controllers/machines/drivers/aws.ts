// EC2. It has no tasks, and its lists lag behind a launch, so the client token is what keeps a machine from being doubled.
import { gzipSync } from 'node:zlib';
import { EC2 } from '@aws-sdk/client-ec2';
import type { _InstanceType, BlockDeviceMapping, Filter, Image, Instance, VolumeType } from '@aws-sdk/client-ec2';
import type { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { AWS_SIZES, AWS_USER_DATA } from '../../../crds/providers/aws.js';
import { MARK_TAG, type DriverOptions, type Machine, type MachineDriver } from '../driver.js';
import { httpError, imageNotFound, invalidRequest, nameTaken, ProviderError, replayed } from '../errors.js';
import { taskFailure, unlessMissing } from '../errors.js';
import { connect, pagesOf } from './aws-api.js';
import { subnetFor, subnetsOf } from './aws-network.js';
import { instanceTypeOf, OWN_NETWORKS, seenAs } from './common.js';

const NOT_TERMINATED: Filter = {
  Name: 'instance-state-name',
  Values: ['pending', 'running', 'shutting-down', 'stopping', 'stopped'],
};

const tagged = (key: string, value: string): Filter => ({ Name: `tag:${key}`, Values: [value] });

function packed(userData: string): string {
  const bytes = gzipSync(userData);
  if (bytes.length <= AWS_USER_DATA.bytes) return bytes.toString('base64');
  throw invalidRequest(
    `the user data is ${bytes.length} bytes compressed, over EC2's ${AWS_USER_DATA.bytes}`,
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

export function aws(options: DriverOptions<'aws'>): MachineDriver {
  const { settings, credentials } = options;
  const { region, endpoint, securityGroupIDs } = settings;
  const ec2 = connect(EC2, endpoint, options);

  async function checkNetwork(): Promise<string> {
    const subnets = await subnetsOf(ec2, settings);
    if (securityGroupIDs?.length) await ec2.describeSecurityGroups({ GroupIds: securityGroupIDs });
    return subnets.map(({ SubnetId, AvailabilityZone }) => `${SubnetId} is in ${AvailabilityZone}`).join(', ');
  }

  /** Gives how many there were. They go with their instance, unless somebody has said otherwise. */
  async function removeLeftovers(Filters: Filter[]): Promise<number> {
    const volumePages = await pagesOf((NextToken) => ec2.describeVolumes({ Filters, NextToken }));
    const volumes = volumePages.flatMap(({ Volumes = [] }) => Volumes);
    const nicPages = await pagesOf((NextToken) => ec2.describeNetworkInterfaces({ Filters, NextToken }));
    const nics = nicPages.flatMap(({ NetworkInterfaces = [] }) => NetworkInterfaces);
    for (const { VolumeId } of volumes.filter(({ State }) => State === 'available')) {
      await unlessMissing(ec2.deleteVolume({ VolumeId }));
    }
    for (const { NetworkInterfaceId } of nics.filter(({ Status }) => Status === 'available')) {
      await unlessMissing(ec2.deleteNetworkInterface({ NetworkInterfaceId }));
    }
    return volumes.filter(({ State }) => State !== 'deleted').length + nics.length;
  }

  async function instancesWith(filter: Filter): Promise<Instance[]> {
    const Filters = [filter, NOT_TERMINATED];
    const pages = await pagesOf((NextToken) => ec2.describeInstances({ Filters, NextToken }));
    // The SDK reads any XML as an answer with nothing in it.
    if (pages.some(({ Reservations }) => !Reservations)) throw httpError(502, 'the endpoint does not answer like EC2');
    return pages.flatMap(({ Reservations = [] }) => Reservations.flatMap(({ Instances = [] }) => Instances));
  }

  async function imageOf(id: string): Promise<Image> {
    const found = await unlessMissing(ec2.describeImages({ ImageIds: [id] }));
    const [image] = found?.Images ?? [];
    if (image) return image;
    throw imageNotFound(id, `name an AMI that this account can use in ${region}: each region has its own IDs`);
  }

  async function loadBalancing(): Promise<ElasticLoadBalancingV2> {
    const { ElasticLoadBalancingV2 } = await import('@aws-sdk/client-elastic-load-balancing-v2');
    return connect(ElasticLoadBalancingV2, settings.loadBalancingEndpoint, options);
  }

  return {
    lagSeconds: 180,
    site: seenAs(endpoint ? `${region} at ${endpoint}` : region, credentials.AccessKeyID),
    probes: {
      credentials: {
        remedy: 'give the AccessKeyID and SecretAccessKey of a user who can manage EC2 instances',
        run: () => instancesWith(tagged(MARK_TAG, 'probe')).then(() => `EC2 in ${region} accepts the key`),
      },
      image: (id) => ({
        remedy: 'write the ID of an AMI, and allow ec2:DescribeImages',
        run: async () => `${id} is ${(await imageOf(id)).Name}`,
      }),
      network: settings.subnetIDs?.length
        ? {
            remedy: `in subnetIDs and securityGroupIDs, name ones that this account has in ${region}`,
            run: checkNetwork,
          }
        : OWN_NETWORKS,
    },

    async vet(machine) {
      instanceTypeOf(machine, AWS_SIZES);
      await subnetFor(ec2, settings, machine);
      const target = machine.loadBalancerTarget;
      if (!target) return;
      const balancing = await loadBalancing();
      const found = await unlessMissing(balancing.describeTargetGroups({ TargetGroupArns: [target] }));
      if (found?.TargetGroups?.[0]?.TargetType === 'instance') return;
      throw invalidRequest(`there is no target group of instances ${target}`, 'give the ARN of one');
    },

    async find({ name, mark, knownID }) {
      const marked = await instancesWith(tagged(MARK_TAG, mark));
      const ours = marked.find(({ InstanceId }) => InstanceId === knownID) ?? marked[0];
      if (!ours?.InstanceId) {
        const isAnothers = ({ Tags }: Instance): boolean =>
          !Tags?.some(({ Key, Value }) => Key === MARK_TAG && Value === mark);
        if ((await instancesWith(tagged('Name', name))).some(isAnothers)) throw nameTaken(name);
        return undefined;
      }
      const state = ours.State?.Name;
      return {
        id: ours.InstanceId,
        state: state === 'running' || state === 'stopped' ? state : 'busy',
        addresses: ours.PrivateIpAddress ? [ours.PrivateIpAddress] : [],
        publicAddress: ours.PublicIpAddress,
      };
    },

    async create(machine, { key, userData, isInDoubt }) {
      const Tags = Object.entries({ ...machine.labels, Name: machine.name, [MARK_TAG]: machine.mark }).map(
        ([Key, Value]) => ({ Key, Value }),
      );
      const nic = {
        DeviceIndex: 0,
        SubnetId: await subnetFor(ec2, settings, machine),
        Groups: securityGroupIDs,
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
        BlockDeviceMappings: volumesOf(machine, await imageOf(machine.image)),
        NetworkInterfaces: [nic],
        // User data holds the cluster's keys, and one hop keeps it from pods that are not on the host's network.
        MetadataOptions: { HttpTokens: 'required' as const, HttpPutResponseHopLimit: 1 },
        TagSpecifications: (['instance', 'volume', 'network-interface'] as const).map((ResourceType) => ({
          ResourceType,
          Tags,
        })),
      };
      const { Instances = [] } = await ec2.runInstances(launch).catch((error) => {
        const code = error instanceof ProviderError ? error.details.code : undefined;
        if (code !== 'IdempotentParameterMismatch' && code !== 'IdempotentInstanceTerminated') throw error;
        throw isInDoubt && code === 'IdempotentParameterMismatch'
          ? new ProviderError('Settling', 'an earlier launch with other settings may still take effect')
          : replayed();
      });
      const failure = Instances[0] && failureOf(Instances[0]);
      if (failure) throw failure;
      return undefined;
    },

    async start(_machine, { id }) {
      await ec2.startInstances({ InstanceIds: [id] });
      return undefined;
    },

    async join({ id }, TargetGroupArn) {
      const balancing = await loadBalancing();
      await balancing.registerTargets({ TargetGroupArn, Targets: [{ Id: id }] });
      return true;
    },

    async remove({ mark }) {
      const instances = await instancesWith(tagged(MARK_TAG, mark));
      const InstanceIds = instances.flatMap(({ InstanceId, State }) =>
        State?.Name === 'shutting-down' ? [] : (InstanceId ?? []),
      );
      if (InstanceIds.length > 0) await ec2.terminateInstances({ InstanceIds });
      return { gone: instances.length === 0 && (await removeLeftovers([tagged(MARK_TAG, mark)])) === 0 };
    },
  };
}
