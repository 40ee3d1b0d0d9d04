import { Group } from '@mantine/core';
import type { ReactNode } from 'react';
import lt from 'semver/functions/lt.js';
import valid from 'semver/functions/valid.js';
import { RATINGS, type AccessChange, type AddonChange, type Change } from '../../../gitops/plan/plan.js';
import { count } from '../../../lib/text.js';
import { Pill } from '../ui/tone.js';
import { capitalized, visible } from '../ui/words.js';
import { BeforeAfter, Effect, Fields } from './effect.js';
import { PoolEffect } from './pool.js';
import { RATING_TONES, RatingPill } from './rating.js';

const ADDON_FATES = {
  upgrade: 'upgraded',
  reconfigure: 'reconfigured',
  reinstall: 'uninstalled and installed again, which may lose its data',
  remove: 'uninstalled',
};

const isLower = (a = '', b = ''): boolean => !!valid(a, true) && !!valid(b, true) && lt(a, b, true);

function AddonEffects({ addons }: { addons: readonly AddonChange[] }): ReactNode {
  const installed = addons.filter(({ action }) => action === 'install');
  const worstFirst = addons.toSorted((a, b) => RATINGS.indexOf(a.rating) - RATINGS.indexOf(b.rating));
  return (
    <Effect title="Addons" detail={installed.length > 0 ? `${installed.length} installed` : undefined}>
      {worstFirst.map(
        ({ name, action, rating, before, after, fields }) =>
          action !== 'install' && (
            <div key={name}>
              <p className="cause">
                <b className="toned" data-tone={RATING_TONES[rating]}>
                  {name} {action === 'upgrade' && isLower(after, before) ? 'downgraded' : ADDON_FATES[action]}
                </b>{' '}
                {action === 'upgrade' && <BeforeAfter before={before} after={after} />}
              </p>
              <Fields fields={fields} />
            </div>
          ),
      )}
      {installed.length > 0 && (
        <Group gap={6}>
          {installed.map(({ name, after }) => (
            <Pill key={name} tone="good">
              + {name} {after}
            </Pill>
          ))}
        </Group>
      )}
    </Effect>
  );
}

function accessInWords({ to, before, after }: AccessChange): string {
  if (before && after) return `goes from ${before} to ${after} of ${to}`;
  return after ? `gains ${after} access to ${to}` : `loses ${before} access to ${to}`;
}

const Sentences = ({ texts }: { texts: readonly string[] }): ReactNode =>
  texts.map((text) => (
    <p className="sentence" key={text}>
      {text}
    </p>
  ));

const nameOf = ({ namespace, name }: Change): string => (namespace ? `${namespace}/${name}` : name);

function Heading({ change, others }: { change: Change; others: number }): ReactNode {
  const verb = capitalized(change.action);
  const noun = change.kind === 'TenantCluster' ? 'cluster' : change.kind;
  if (change.kind === 'ManagementCluster') return <h3>{verb} the management cluster</h3>;
  return (
    <h3>
      {verb} {others === 0 && `${noun} `}
      <strong>{others === 0 ? nameOf(change) : count(others + 1, noun === 'cluster' ? noun : `${noun} object`)}</strong>
    </h3>
  );
}

/** Changes that differ only in whom they happen to. */
export function ChangeCard({ alike }: { alike: readonly Change[] }): ReactNode {
  const [change] = alike;
  if (!change) return null;
  const { action, rating, pools, controlPlaneRestartedBy, addons, access, peakExtra, fields, notes } = change;
  const summary = notes.length > 0 && (
    <Effect title={action === 'update' ? 'Notes' : 'Summary'}>
      <Sentences texts={notes.map(visible)} />
    </Effect>
  );
  return (
    <article className="panel change" data-tone={RATING_TONES[rating]}>
      <header className="spread">
        <Heading change={change} others={alike.length - 1} />
        <RatingPill rating={rating} />
      </header>
      {alike.length > 1 && <Effect title="Each of">{alike.map(nameOf).join(', ')}</Effect>}
      {action !== 'update' && summary}
      {controlPlaneRestartedBy.length > 0 && (
        <Effect title="Control plane" detail="hosted">
          <b className="toned" data-tone="warn">
            Its pods restart
          </b>
          <Fields fields={controlPlaneRestartedBy} areCauses />
        </Effect>
      )}
      {pools
        .toSorted((a, b) => b.machinesRemoved - a.machinesRemoved || b.machinesReplaced - a.machinesReplaced)
        .map((pool) => (
          <PoolEffect key={pool.name} pool={pool} />
        ))}
      {peakExtra && (
        <Effect title="While replacing">
          Up to {count(peakExtra.cpu, 'CPU')} and {peakExtra.memory} of memory extra
        </Effect>
      )}
      {addons.length > 0 && <AddonEffects addons={addons} />}
      {access.length > 0 && (
        <Effect title="Access">
          {access.map((each, index) => (
            <p key={index}>
              {capitalized(each.kind)} <b>{visible(each.name)}</b> {accessInWords(each)}
            </p>
          ))}
        </Effect>
      )}
      {fields.length > 0 && (
        <Effect title="Settings" detail="no machine is touched">
          <Fields fields={fields} />
        </Effect>
      )}
      {change.behind?.map(({ pool, release, reasons }) => (
        <Effect
          key={pool}
          title={`Pool ${pool} is behind`}
          detail={release && `it keeps the templates of Butler ${release}`}
        >
          <Sentences texts={reasons} />
        </Effect>
      ))}
      {action === 'update' && summary}
    </article>
  );
}
