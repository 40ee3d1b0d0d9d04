// One stream for the whole page. It carries the clusters' rows, and says when to fetch anything else again.
import { useDidUpdate, useDocumentVisibility } from '@mantine/hooks';
import type { QueryFilters } from '@tanstack/react-query';
import { createContext, useEffect, useState } from 'react';
import type { ClusterRow, LiveConnection, StreamEvents } from '../../api.js';
import { checkSession, keptToken, queries } from './client.js';
import { keyOf, withSearch } from './paths.js';

export interface Streamed {
  readonly isLost?: boolean;
  readonly live?: LiveConnection;
  readonly rows?: ReadonlyMap<string, ClusterRow>;
}

export const StreamContext = createContext<Streamed>({});

const MILLISECONDS = { betweenFetches: 500, firstRetry: 1000, longestRetry: 15_000, silence: 45_000 };

/** A burst of events makes few requests, and the last of them starts after the last event. */
function refresher(filters: QueryFilters): () => void {
  let [isRunning, isWanted] = [false, false];
  async function run(): Promise<void> {
    isRunning = true;
    while (isWanted) {
      isWanted = queries.isFetching(filters) > 0;
      await queries.invalidateQueries(filters, { cancelRefetch: false });
      await new Promise((resolve) => setTimeout(resolve, MILLISECONDS.betweenFetches));
    }
    isRunning = false;
  }
  return () => {
    isWanted = true;
    if (!isRunning) void run();
  };
}

const refreshAll = refresher({});
const refreshCluster = refresher({
  predicate: ({ queryKey }) => /^GET \/api\/clusters\/.*(:name|activity|diagnosis)$/.test(String(queryKey[0])),
});

function withRows(known: Streamed['rows'], { rows, removed, isComplete }: StreamEvents['clusters']): Streamed['rows'] {
  const next = new Map(isComplete ? [] : known);
  for (const key of removed) next.delete(key);
  for (const row of rows) next.set(keyOf(row), row);
  return next;
}

type Update = (change: (streamed: Streamed) => Streamed) => void;

/** Reconnects by itself: an EventSource gives up on an error from a proxy, and never notices silence. */
function follow(cluster: string | undefined, update: Update): () => void {
  let source: EventSource;
  let timer: ReturnType<typeof setTimeout>;
  let failures = 0;

  function stop(): void {
    source.close();
    clearTimeout(timer);
  }
  function lose(): void {
    stop();
    update((streamed) => ({ ...streamed, isLost: true }));
    void checkSession();
    timer = setTimeout(connect, Math.min(MILLISECONDS.firstRetry * 2 ** failures++, MILLISECONDS.longestRetry));
  }
  function expectMore(): void {
    clearTimeout(timer);
    timer = setTimeout(lose, MILLISECONDS.silence);
  }
  function on<Name extends keyof StreamEvents>(name: Name, handle?: (data: StreamEvents[Name]) => void): void {
    source.addEventListener(name, ({ data }: MessageEvent<string>) => {
      expectMore();
      handle?.(JSON.parse(data) as StreamEvents[Name]);
    });
  }
  function connect(): void {
    // An EventSource cannot send a header.
    const token = keptToken();
    source = new EventSource(withSearch('/api/stream', { ...(cluster && { cluster }), ...(token && { token }) }));
    source.onerror = lose;
    expectMore();
    on('clusters', (event) => {
      failures = 0;
      update((streamed) => ({ ...streamed, isLost: false, rows: withRows(streamed.rows, event) }));
      if (event.rows.some((row) => keyOf(row) === cluster) || event.removed.some((key) => key === cluster))
        refreshCluster();
    });
    on('live', (live) => {
      update((streamed) => ({ ...streamed, live }));
      refreshCluster();
    });
    on('fleet', refreshAll);
    on('activity', refreshCluster);
    on('signed-out', () => void checkSession());
    on('ping');
  }

  connect();
  return stop;
}

/** `shown` is the cluster whose page is open. */
export function useStream(shown = ''): Streamed {
  const [streamed, update] = useState<Streamed>({});
  // The server refuses a stream about a cluster that is not there.
  const cluster = !streamed.isLost && streamed.rows?.has(shown) ? shown : undefined;
  // A browser allows six connections to a host over HTTP/1.1, so a hidden tab gives up its own.
  const isHidden = useDocumentVisibility() === 'hidden';
  useEffect(() => (isHidden ? undefined : follow(cluster, update)), [cluster, isHidden]);
  const isAway = isHidden || streamed.isLost === true;
  useDidUpdate(() => {
    if (!isAway) refreshAll();
  }, [isAway]);
  return streamed;
}
