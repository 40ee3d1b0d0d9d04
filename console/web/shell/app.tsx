import { useEffect, type ReactNode } from 'react';
import { queries, SESSION_KEY, useApi } from '../data/client.js';
import { SessionContext } from '../data/session.js';
import { Loaded } from '../ui/states.js';
import { Shell } from './shell.js';
import { SignIn } from './sign-in.js';

export function App(): ReactNode {
  const query = useApi('GET /api/session');
  const { data: session } = query;
  const user = session?.user;
  const email = user?.email;
  // The next person at this tab must not see what the last one could.
  useEffect(() => {
    if (!email) return;
    if (location.hash.startsWith('#token=')) history.replaceState(null, '', location.pathname + location.search);
    return () => queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
  }, [email]);

  if (session && user)
    return (
      <SessionContext value={{ ...session, user }}>
        <Shell key={email} />
      </SessionContext>
    );
  return (
    <main className="doorway">
      <Loaded query={query} what="the console">
        {(loaded) => <SignIn session={loaded} />}
      </Loaded>
    </main>
  );
}
