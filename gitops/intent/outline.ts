// Where each key and value of a file stands. From js-yaml's events, since `yaml` takes ten times as long to tell.
import { EVENT_ID, getScalarValue, parseEvents, SCALAR_STYLE, type Event, type ScalarEvent } from 'js-yaml';
import { orElse } from '../../lib/errors.js';
import type { Path } from '../../lib/problem.js';

export type Range = readonly [start: number, end: number];

/** A value as it is written. An alias has no entries, and neither has what a merge key brings. */
export interface Outline {
  readonly range?: Range;
  readonly isScalar?: boolean;
  readonly key?: Range;
  readonly entries?: ReadonlyMap<string, Outline>;
}

/** With its quotes, or the header of its block. */
function scalarRange(text: string, { valueStart, valueEnd, style }: ScalarEvent): Range | undefined {
  if (valueStart < 0) return undefined;
  if (style === SCALAR_STYLE.PLAIN) return [valueStart, valueEnd];
  if (style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED)
    return [valueStart - 1, valueEnd + 1];
  const line = text.lastIndexOf('\n', valueStart - 2) + 1;
  return [line + Math.max(0, text.slice(line, valueStart).search(/[|>][-+\d]*(\s+#.*)?\s*$/)), valueEnd];
}

/** An empty item of a list has no place of its own. */
function afterDash(text: string, from: number): Range {
  const { index = 0, 0: dash = '' } = /^ *-/m.exec(text.slice(from)) ?? {};
  return [from + index + dash.length, from + index + dash.length];
}

/** One for each document. */
export function outlinesOf(text: string): Outline[] {
  const events = orElse(() => parseEvents(text, {}), []).values();
  /** Up to the end of the collection that is open. */
  function* children(): Generator<Event> {
    for (let next = events.next(); !next.done && next.value.type !== EVENT_ID.POP; next = events.next())
      yield next.value;
  }
  function read(event: Event, key?: Range): Outline {
    if (event.type === EVENT_ID.SCALAR)
      return { key, range: scalarRange(text, event), isScalar: event.valueEnd > event.valueStart };
    if (event.type === EVENT_ID.ALIAS) return { key, range: [event.anchorStart - 1, event.anchorEnd] };
    const entries = new Map<string, Outline>();
    let last: Outline | undefined;
    for (const child of children()) {
      const from = last?.range?.[1] ?? ('start' in event ? event.start : 0);
      last = read(child);
      if (event.type === EVENT_ID.SEQUENCE && !last.range) last = { range: afterDash(text, from) };
      const name = child.type === EVENT_ID.SCALAR ? getScalarValue(text, child) : '';
      if (event.type === EVENT_ID.MAPPING) entries.set(name, (last = read(events.next().value as Event, last.range)));
      else entries.set(String(entries.size), last);
    }
    if (!('start' in event)) return last ?? {};
    const end = (last?.range ?? last?.key)?.[1] ?? event.start + 1;
    const closer = '[{'.includes(text.charAt(event.start)) ? /^[\s,]*[\]}]/.exec(text.slice(end)) : null;
    return { key, entries, range: [event.start, end + (closer?.[0].length ?? 0)] };
  }
  return Array.from(children(), (document) => read(document));
}

/** The value at `path`, or the nearest thing around it that is written. */
export function rangeIn(root: Outline | undefined, path: Path, keyIsAtFault: boolean): Range {
  let [found, around] = [root, root?.range];
  for (const step of path) {
    found = found?.entries?.get(String(step));
    around = found?.key ?? found?.range ?? around;
  }
  return (found?.isScalar && !keyIsAtFault ? found.range : around) ?? [0, 0];
}
