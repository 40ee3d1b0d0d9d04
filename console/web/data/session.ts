import { createContext, use } from 'react';
import type { Person, Session } from '../../api.js';

export type SignedIn = Session & { readonly user: Person };

export const SessionContext = createContext<SignedIn | undefined>(undefined);

export function useSession(): SignedIn {
  const session = use(SessionContext);
  if (!session) throw new Error('this page needs a session');
  return session;
}

/** The namespaces where they may propose. This only decides what is offered: the server has the last word. */
export function useWritableNamespaces(): string[] {
  const { roles } = useSession().user;
  return Object.keys(roles)
    .filter((namespace) => roles[namespace] !== 'viewer')
    .sort();
}
