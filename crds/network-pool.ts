import * as f from './fields.js';
import { integer, list, object, optional, required, section, sections } from './fields.js';
import { defineKind } from './kind.js';

export const networkPool = defineKind({
  description: 'Addresses that commands hand out to clusters.',
  plural: 'networkpools',
  shortNames: ['np'],
  scope: 'Platform',
  columns: { CIDR: '.spec.cidr' },
  spec: object({
    cidr: required(f.cidr, 'The addresses that it covers.'),
    network: optional(
      f.dnsLabel,
      "Names a network that no route joins to the fleet's others, so that its addresses may repeat theirs. Default: the main one.",
    ),
    reserved: sections('Addresses that no cluster may use.', {
      cidr: required(f.cidr, 'The addresses.'),
      description: optional(f.text, 'What holds them.'),
    }),
    tenantAllocation: section('The part that clusters get.', {
      start: optional(f.address, 'The first address to hand out. Default: the first host of cidr.'),
      end: optional(f.address, 'The last address to hand out. Default: the last host of cidr.'),
      ranges: optional(list(f.addressRange), 'Several ranges to hand out from, instead of start and end.'),
      defaults: section('How much to hand out.', {
        nodesPerTenant: optional(integer(1, 4096), 'The fewest machine addresses that a cluster gets. Default: 5.'),
        lbPoolPerTenant: optional(integer(1, 4096), 'Load-balancer addresses that a cluster gets. Default: 8.'),
      }),
    }),
  }),
});
