import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { count } from '../../../lib/text.js';
import type { NotedCluster, RolloutView, RolloutWave } from '../../api.js';
import { useApi } from '../data/client.js';
import { clusterPath, keyOf, proposalPath } from '../data/paths.js';
import { Few } from '../ui/few.js';
import { LayersIcon } from '../ui/icons.js';
import { PageHeader, Panel } from '../ui/layout.js';
import { LinkButton } from '../ui/link-button.js';
import { EmptyPanel, Loaded } from '../ui/states.js';
import { Notice, Pill, StatePill, type Tone } from '../ui/tone.js';
import { Sentence, WithCode } from '../ui/with-code.js';
import { capitalized } from '../ui/words.js';

const STATES: Record<RolloutView['state'], readonly [Tone, string]> = {
  moving: ['busy', 'The next wave may be merged.'],
  waiting: ['busy', 'It waits for the merged waves to be healthy.'],
  soaking: ['busy', 'The last wave is healthy, and soaks.'],
  paused: ['warn', 'No wave is proposed or merged.'],
  halted: ['bad', 'A cluster has failed. Mend that, or abort the rollout.'],
  unknown: ['warn', 'It stops while the health of its waves is unknown.'],
  incomplete: ['warn', 'No wave is left, but some clusters cannot move.'],
  complete: ['good', 'Every cluster has moved. Its next run proposes its end.'],
};

const sizeOf = (waves: readonly RolloutWave[]): number =>
  waves.reduce((sum, { clusters, others }) => sum + clusters.length + others, 0);

function WaveCard({
  wave,
  rollout: { waves, next, healthUnknown },
}: {
  wave: RolloutWave;
  rollout: RolloutView;
}): ReactNode {
  const { number, isCanary, isMerged, window, clusters, others } = wave;
  const isNext = wave === waves.find((each) => !each.isMerged);
  const state = isMerged ? 'Merged' : !isNext ? 'Later' : next ? 'Proposed' : 'Next';
  const tiles = clusters.map((cluster) => {
    const health = cluster.hasFailed
      ? (['bad', 'failed'] as const)
      : cluster.reason
        ? (['busy', 'not healthy yet'] as const)
        : (['good', 'healthy'] as const);
    const [tone, words] = !isMerged ? ['idle', 'not moved'] : healthUnknown ? ['idle', 'health unknown'] : health;
    return (
      <Link
        key={keyOf(cluster)}
        className="pill"
        data-tone={tone}
        href={clusterPath(cluster)}
        title={words}
        aria-label={`${keyOf(cluster)}: ${words}`}
      >
        <span className="dot" />
        {keyOf(cluster)}
      </Link>
    );
  });
  return (
    <li className="wave" data-merged={isMerged}>
      <div className="spread">
        <h4>
          Wave {number} {isCanary && <span className="faint">canary</span>}
        </h4>
        {isNext && next?.id ? (
          <Link href={proposalPath(next.id)}>{state}</Link>
        ) : (
          <span className="faint">{state}</span>
        )}
      </div>
      <Group gap={4}>
        <Few items={tiles} most={12} />
        {others > 0 && <Pill>{others} of other teams</Pill>}
      </Group>
      {window && <p className="faint small">Window: {window}</p>}
    </li>
  );
}

/** Waves that follow each other in one stage. A named canary may lead a stage that comes again later. */
function stagesOf(waves: readonly RolloutWave[]): RolloutWave[][] {
  const starts = waves.flatMap(({ stage }, index) => (stage === waves[index - 1]?.stage ? [] : index));
  return starts.map((start, index) => waves.slice(start, starts[index + 1]));
}

function Reasons({
  title,
  tone,
  clusters,
}: {
  title: string;
  tone: Tone;
  clusters: readonly NotedCluster[];
}): ReactNode {
  const items = clusters.map((cluster) => (
    <p key={keyOf(cluster)}>
      <Link href={clusterPath(cluster)}>{keyOf(cluster)}</Link>: <WithCode text={cluster.reason} />
    </p>
  ));
  return (
    items.length > 0 && (
      <Notice tone={tone} title={title}>
        <Few items={items} most={5} />
      </Notice>
    )
  );
}

function Rollout({ rollout }: { rollout: RolloutView }): ReactNode {
  const { namespace, name, goal, state, waves, blocked, healthUnknown, soaksUntil, holdProposal, verbs } = rollout;
  const [tone, meaning] = STATES[state];
  const merged = waves.filter(({ isMerged }) => isMerged);
  const aside = (
    <Group gap="xs">
      <StatePill tone={tone} label={capitalized(state)} />
      {verbs.map((verb) => (
        <LinkButton key={verb} href={`/rollouts/${namespace}/${name}/${verb}`} size="xs">
          {capitalized(verb)}
        </LinkButton>
      ))}
    </Group>
  );
  return (
    <Panel title={capitalized(goal)} aside={aside}>
      <div className="rollout">
        {rollout.fault && (
          <Notice tone="bad" title="It cannot go on">
            <Sentence text={rollout.fault} />
          </Notice>
        )}
        <p hidden={!!rollout.fault}>
          {sizeOf(merged)} of {count(sizeOf(waves) + blocked.length, 'cluster')} moved. {meaning}{' '}
          {soaksUntil && `That ends at ${new Date(soaksUntil).toLocaleString()}. `}
          <code className="faint prose">{name}</code>
        </p>
        {holdProposal && (
          <p>
            <Link href={proposalPath(holdProposal)}>An open proposal</Link> holds it. Merge that to make it last, or
            close it to go on.
          </p>
        )}
        {healthUnknown && <Sentence text={healthUnknown} faint />}
        <Reasons
          title="Not healthy"
          tone={state === 'halted' ? 'bad' : 'busy'}
          clusters={merged.flatMap(({ clusters }) => clusters.filter(({ reason }) => reason))}
        />
        <Reasons title="Cannot move" tone="warn" clusters={blocked} />
        {stagesOf(waves).map((stage) => (
          <div className="stage" key={stage[0]?.number}>
            <h3>{stage[0]?.stage}</h3>
            <ol>
              {stage.map((wave) => (
                <WaveCard key={wave.number} wave={wave} rollout={rollout} />
              ))}
            </ol>
          </div>
        ))}
      </div>
    </Panel>
  );
}

export function RolloutsPage(): ReactNode {
  return (
    <>
      <PageHeader title="Rollouts" summary="Changes on their way through many clusters, one wave at a time." />
      <Loaded query={useApi('GET /api/rollouts')} what="the rollouts">
        {(rollouts) =>
          rollouts.length > 0 ? (
            rollouts.map((rollout) => <Rollout key={keyOf(rollout)} rollout={rollout} />)
          ) : (
            <EmptyPanel icon={LayersIcon} title="No rollout of your clusters is under way">
              <code>butleradm rollout</code> starts one.
            </EmptyPanel>
          )
        }
      </Loaded>
    </>
  );
}
