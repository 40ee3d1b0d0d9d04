import type { RouteTable, Subnet } from '@aws-sdk/client-ec2';
import type { Machine, Settings } from '../driver.js';
import { finalError } from '../errors.js';
import type { AwsApi } from './aws-api.js';
import { needsNetwork, spread } from './common.js';

export async function subnetsOf(api: AwsApi, { subnetIDs: SubnetIds, vpcID }: Settings<'aws'>): Promise<Subnet[]> {
  if (!SubnetIds?.length) throw needsNetwork('vpcID and subnetIDs');
  const { Subnets = [] } = await api.call((call) => api.ec2.describeSubnets({ SubnetIds }, call));
  const stray = Subnets.find(({ VpcId }) => vpcID && VpcId !== vpcID);
  if (stray)
    throw finalError(
      'InvalidProvider',
      `${stray.SubnetId} is in ${stray.VpcId}, not ${vpcID}`,
      'correct vpcID or subnetIDs',
    );
  return SubnetIds.flatMap((id) => Subnets.filter(({ SubnetId }) => SubnetId === id));
}

function isPublic({ SubnetId, VpcId }: Subnet, tables: readonly RouteTable[]): boolean {
  const table =
    tables.find(({ Associations }) => Associations?.some((each) => each.SubnetId === SubnetId)) ??
    tables.find((each) => each.VpcId === VpcId && each.Associations?.some(({ Main }) => Main));
  return table?.Routes?.some(({ GatewayId }) => GatewayId?.startsWith('igw-')) ?? false;
}

/** The list has private subnets for machines and public ones for load balancers. A public address needs the latter. */
export async function subnetFor(api: AwsApi, settings: Settings<'aws'>, machine: Machine): Promise<string> {
  const subnets = await subnetsOf(api, settings);
  const Filters = [{ Name: 'vpc-id', Values: [...new Set(subnets.flatMap(({ VpcId }) => VpcId ?? []))] }];
  const pages = await api.pages((next, call) => api.ec2.describeRouteTables({ Filters, ...next }, call));
  const tables = pages.flatMap(({ RouteTables = [] }) => RouteTables);
  const fitting = subnets.filter((subnet) => isPublic(subnet, tables) === !!machine.publicAddress);
  const chosen = spread(fitting.length > 0 || machine.publicAddress ? fitting : subnets, machine)?.SubnetId;
  if (chosen) return chosen;
  throw finalError(
    'InvalidProvider',
    'none of subnetIDs has a route to an internet gateway',
    'add a public subnet, or do without public addresses',
  );
}
