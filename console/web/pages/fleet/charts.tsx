import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { isEndOfLife } from '../../../../apps/end-of-life.js';
import { groupBy } from '../../../../lib/data.js';
import { count } from '../../../../lib/text.js';
import type { AddressPool, ClusterRow, Quota, QuotaAmount } from '../../../api.js';
import { withSearch } from '../../data/paths.js';
import { Meter, Ring } from '../../ui/charts.js';
import { Panel } from '../../ui/layout.js';
import { PHASES } from '../../ui/phase.js';
import { QuotaMeter } from '../../ui/quota.js';
import { Few } from '../../ui/few.js';
import { byText } from '../../ui/words.js';

const MOST_BARS = 4;
const NO_CLUSTER = 'No cluster is merged yet.';

function Bars({ title, bars, empty }: { title: string; bars: readonly ReactNode[]; empty?: string }): ReactNode {
  return (
    <Panel title={title}>
      <Stack gap="xs">
        {bars.length > 0 ? <Few items={bars} most={MOST_BARS} /> : <p className="faint">{empty}</p>}
      </Stack>
    </Panel>
  );
}

export function PhaseChart({ clusters }: { clusters: readonly ClusterRow[] }): ReactNode {
  const inPhase = groupBy(clusters, ({ phase }): string => phase);
  const slices = Object.entries(PHASES)
    .map(([phase, { label, tone }]) => ({
      label,
      tone,
      value: inPhase.get(phase)?.length ?? 0,
      href: withSearch('/', { phase }),
    }))
    .filter(({ value }) => value > 0);
  return (
    <Panel title="Phases">{slices.length > 0 ? <Ring slices={slices} /> : <p className="faint">{NO_CLUSTER}</p>}</Panel>
  );
}

const isPastItsLife = (version: string): boolean => !!version && isEndOfLife(version, new Date());

export function VersionChart({ clusters }: { clusters: readonly ClusterRow[] }): ReactNode {
  const bars = [...groupBy(clusters, ({ version }) => version)]
    .sort(([a], [b]) => byText(b, a))
    .map(([version, { length }]) => (
      <Meter
        key={version}
        label={version ? <Link href={withSearch('/', { version })}>{version}</Link> : 'Not stated'}
        text={`${isPastItsLife(version) ? 'end of life · ' : ''}${count(length, 'cluster')}`}
        value={length}
        limit={clusters.length}
        tone={isPastItsLife(version) ? 'warn' : 'busy'}
      />
    ));
  return <Bars title="Kubernetes versions" bars={bars} empty={NO_CLUSTER} />;
}

const shareOf = ({ used, limit }: Pick<QuotaAmount, 'used' | 'limit'>): number => used / Math.max(limit ?? Infinity, 1);

/** The limits that are nearest to being reached: one for each team, or all of a lone team's. */
export function QuotaChart({ quotas }: { quotas: readonly Quota[] }): ReactNode {
  const bars = quotas
    .flatMap(({ team, amounts }) =>
      amounts
        .filter(({ limit }) => limit !== undefined)
        .sort((a, b) => shareOf(b) - shareOf(a))
        .slice(0, quotas.length > 1 ? 1 : undefined)
        .map((amount) => ({ team, amount })),
    )
    .sort((a, b) => shareOf(b.amount) - shareOf(a.amount))
    .map(({ team, amount }) => {
      const label = (
        <>
          <Link href={`/teams/${team}`}>{team}</Link> {amount.label}
        </>
      );
      return <QuotaMeter key={`${team} ${amount.label}`} amount={amount} label={label} />;
    });
  return (
    <Bars
      title="Quota use"
      bars={bars}
      empty={
        quotas.length === 1
          ? `Team ${quotas[0]?.team} has no limit.`
          : `None of the ${quotas.length} teams has a limit.`
      }
    />
  );
}

export function AddressChart({ pools }: { pools: readonly AddressPool[] }): ReactNode {
  const bars = pools
    .toSorted((a, b) => b.used / b.total - a.used / a.total)
    .map(({ name, cidr, used, total, free, yours }) => (
      <div key={name}>
        <Meter label={name} text={`${used} of ${total}`} value={used} limit={total} />
        <p className="faint caption">
          {cidr} · {free} free{yours < used && ` · ${yours} yours`}
        </p>
      </div>
    ));
  return <Bars title="Address use" bars={bars} />;
}
