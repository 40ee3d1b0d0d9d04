import type { EC2, RouteTable, Subnet } from '@aws-sdk/client-ec2';
import type { Machine, Settings } from '../driver.js';
import { invalidProvider } from '../errors.js';
import { pagesOf } from './aws-api.js';
import { needsNetwork, spread } from './common.js';

export async function subnetsOf(ec2: EC2, { subnetIDs: SubnetIds, vpcID }: Settings<'aws'>): Promise<Subnet[]> {
  if (!SubnetIds?.length) throw needsNetwork('vpcID and subnetIDs');
  const { Subnets = [] } = await ec2.describeSubnets({ SubnetIds });
  const stray = Subnets.find(({ VpcId }) => vpcID && VpcId !== vpcID);
  if (stray)
    throw invalidProvider(`${stray.SubnetId} is in ${stray.VpcId}, not ${vpcID}`, 'correct vpcID or subnetIDs');
  return SubnetIds.flatMap((id) => Subnets.filter(({ SubnetId }) => SubnetId === id));
}

function isPublic({ SubnetId, VpcId }: Subnet, tables: readonly RouteTable[]): boolean {
  const table =
    tables.find(({ Associations }) => Associations?.some((each) => each.SubnetId === SubnetId)) ??
    tables.find((each) => each.VpcId === VpcId && each.Associations?.some(({ Main }) => Main));
  return table?.Routes?.some(({ GatewayId }) => GatewayId?.startsWith('igw-')) ?? false;
}

/** The list has private subnets for machines and public ones for load balancers. A public address needs the latter. */
export async function subnetFor(ec2: EC2, settings: Settings<'aws'>, machine: Machine): Promise<string> {
  const subnets = await subnetsOf(ec2, settings);
  const Filters = [{ Name: 'vpc-id', Values: [...new Set(subnets.flatMap(({ VpcId }) => VpcId ?? []))] }];
  const pages = await pagesOf((NextToken) => ec2.describeRouteTables({ Filters, NextToken }));
  const tables = pages.flatMap(({ RouteTables = [] }) => RouteTables);
  const fitting = subnets.filter((subnet) => isPublic(subnet, tables) === !!machine.publicAddress);
  const chosen = spread(fitting.length > 0 || machine.publicAddress ? fitting : subnets, machine)?.SubnetId;
  if (chosen) return chosen;
  throw invalidProvider(
    'none of subnetIDs has a route to an internet gateway',
    'add a public subnet, or do without public addresses',
  );
}
