import { QueryClient, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ApiError, Routes, Session } from '../../api.js';

type Route = keyof Routes;
export type Reply<R extends Route> = Routes[R]['reply'];
type BodyOf<Of> = Of extends { body: infer Body } ? Body : never;
type Params = Readonly<Record<string, string>>;

interface Input<R extends Route> {
  readonly params?: Params;
  readonly body?: BodyOf<Routes[R]>;
  readonly signal?: AbortSignal;
}

/** Long enough to fetch, render and push a large fleet. */
const TIMEOUT_MILLISECONDS = 120_000;

export class RequestError extends Error {
  constructor(
    /** 0 if there was no answer. */
    readonly status: number,
    message: string,
    readonly help?: string,
  ) {
    super(message);
  }
}

export const isRefusal = (error: unknown): boolean =>
  error instanceof RequestError && [401, 403, 404].includes(error.status);

export const queries = new QueryClient({
  // The stream says when to fetch again. The browser's idea of being offline says nothing about loopback.
  defaultOptions: {
    queries: { retry: false, refetchOnWindowFocus: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

export const SESSION_KEY = ['GET /api/session'];
export const checkSession = (): Promise<void> => queries.invalidateQueries({ queryKey: SESSION_KEY });

const KEPT_TOKEN = 'butler-token';

/** Only `butleradm console` has one. Unlike a cookie, storage is not shared with the host's other ports. */
export const keptToken = (): string | undefined => localStorage.getItem(KEPT_TOKEN) ?? undefined;
export const keepToken = ({ csrfToken = '' }: Session): void => localStorage.setItem(KEPT_TOKEN, csrfToken);

export async function request<R extends Route>(route: R, { params, body, signal }: Input<R> = {}): Promise<Reply<R>> {
  const [method, pattern = ''] = route.split(' ');
  const path = pattern.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(params?.[name] ?? ''));
  const session = queries.getQueryData<Session>(SESSION_KEY);
  const csrfToken = (session?.mode === 'cluster' ? session.csrfToken : keptToken()) ?? '';
  const response = await fetch(path, {
    method,
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MILLISECONDS), ...(signal ? [signal] : [])]),
    headers: { 'x-csrf-token': csrfToken, ...(method === 'POST' && { 'content-type': 'application/json' }) },
    body: method === 'POST' ? JSON.stringify(body ?? {}) : undefined,
  }).catch(() => {
    throw new RequestError(0, "the console's server did not answer", 'check your connection, and that it is running');
  });
  const answer: unknown = await response.json().catch(() => undefined);
  if (response.ok && answer !== undefined) return answer as Reply<R>;
  if (response.status === 401 && !path.startsWith('/api/session')) void checkSession();
  const { message = `the server gave an unreadable answer (${response.status})`, help } = (answer ??
    {}) as Partial<ApiError>;
  throw new RequestError(response.status, message, help);
}

/** The stream does not tell all that changes these. */
const POLLED: readonly Route[] = [
  'GET /api/platform',
  'GET /api/proposals',
  'GET /api/rollouts',
  'GET /api/clusters/:namespace/:name/diagnosis',
];
const POLL_MILLISECONDS = 10_000;

export function useApi<R extends Route & `GET ${string}`>(route: R, params?: Params): UseQueryResult<Reply<R>> {
  return useQuery({
    refetchInterval: ({ state }) => POLLED.includes(route) && !isRefusal(state.error) && POLL_MILLISECONDS,
    // On coming back, the plan of an earlier base must not be shown, even for a moment.
    gcTime: route.startsWith('GET /api/proposals') ? 0 : 300_000,
    queryKey: params ? [route, params] : [route],
    queryFn: () => request(route, { params }),
    // An empty parameter is one that is yet to be chosen.
    enabled: !Object.values(params ?? {}).includes(''),
  });
}
