// The members of Steward's etcd only prefer separate Nodes, and nothing moves them when a Node is added.
import { ETCD_MEMBERS, runsEtcd } from '../../apps/installation/steward-etcd.js';
import { groupBy } from '../../lib/data.js';
import { podsWith } from '../live/pods.js';
import type { Patient } from './check.js';
import { ok, warning, type Finding } from './finding.js';

interface Pod {
  readonly spec?: { readonly nodeName?: string };
}

const SUBJECT = "Steward's etcd";

/** Nothing while a member has no Node: the release's own state tells of that. */
export function placementFindings(pods: readonly Pod[], namespace: string): Finding[] {
  const byNode = groupBy(pods, ({ spec }) => spec?.nodeName);
  if (pods.length === 0 || byNode.has(undefined)) return [];
  const crowded = [...byNode].find(([, members]) => members.length * 2 >= pods.length);
  if (!crowded) return [ok(SUBJECT, 'it survives the loss of any one Node')];
  const [node, members] = crowded;
  const message = `${members.length} of its ${pods.length} members run on ${node}, so hosted control planes stop with that Node`;
  const remedy = `have three Nodes that take pods, then delete one steward-etcd pod of that Node in ${namespace}`;
  return [warning(SUBJECT, message, remedy)];
}

export async function etcdPlacement({ client, fleet }: Patient): Promise<Finding[]> {
  const steward = fleet.installation?.releases.find(({ name }) => name === 'steward');
  if (!runsEtcd(steward)) return [];
  const { namespace } = steward;
  return placementFindings(await podsWith<Pod>(client, namespace, ETCD_MEMBERS.matchLabels), namespace);
}
