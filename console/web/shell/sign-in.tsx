import { Button, Divider, PasswordInput, Stack, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useEffect, useState, type ReactNode } from 'react';
import type { Session, SignInError } from '../../api.js';
import { keepToken, queries, request, SESSION_KEY } from '../data/client.js';
import { withSearch } from '../data/paths.js';
import { KeyRoundIcon } from '../ui/icons.js';
import { ErrorNotice } from '../ui/states.js';
import { Notice } from '../ui/tone.js';

const FAILURES = new Map<string, readonly [title: string, help: string]>([
  ['expired', ['That sign-in has expired', 'Please start again.']],
  ['refused', ['This account may not sign in', 'Ask a platform admin to add you to a team.']],
  ['issuer', ['The identity provider failed', "Try again. A platform admin can find the cause in the console's log."]],
] satisfies [SignInError, [string, string]][]);

/** The page that the person came for. */
function wantedPage(): string {
  const url = new URL(location.href);
  url.searchParams.delete('signInError');
  return url.pathname + url.search;
}

function enter(session: Session): void {
  if (location.search.includes('signInError')) history.replaceState(null, '', wantedPage());
  queries.setQueryData(SESSION_KEY, session);
}

function TokenSignIn(): ReactNode {
  const { mutate, error, isPending } = useMutation({
    mutationFn: (token: string) => request('POST /api/session/token', { body: { token } }),
    onSuccess(session) {
      keepToken(session);
      enter(session);
    },
  });
  useEffect(() => {
    function spendToken(): void {
      const token = new URLSearchParams(location.hash.slice(1)).get('token');
      if (!token) return;
      history.replaceState(null, '', location.pathname + location.search);
      mutate(token);
    }
    spendToken();
    addEventListener('hashchange', spendToken);
    return () => removeEventListener('hashchange', spendToken);
  }, [mutate]);
  if (isPending) return <p role="status">Signing in…</p>;
  return (
    <>
      <ErrorNotice error={error} />
      <p>
        Open the newest link that <code>butleradm console</code> printed. If it has been used, start the command again.
      </p>
    </>
  );
}

function PasswordSignIn({ isOnlyWay }: { isOnlyWay: boolean }): ReactNode {
  const [email, setEmail] = useState('');
  const [password, setPassword] = useState('');
  const { mutate, error, isPending } = useMutation({
    mutationFn: () => request('POST /api/session/password', { body: { email, password } }),
    onSuccess: enter,
    onError: () => setPassword(''),
    gcTime: 0,
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        mutate();
      }}
    >
      <Stack gap="sm">
        <ErrorNotice error={error} />
        <TextInput
          label="Email"
          type="email"
          autoComplete="username"
          required
          withAsterisk={false}
          value={email}
          onChange={({ target }) => setEmail(target.value)}
        />
        <PasswordInput
          label="Password"
          autoComplete="current-password"
          required
          withAsterisk={false}
          value={password}
          onChange={({ target }) => setPassword(target.value)}
        />
        <Button type="submit" mt={4} variant={isOnlyWay ? 'filled' : 'default'} loading={isPending}>
          Sign in
        </Button>
      </Stack>
    </form>
  );
}

export function SignIn({ session: { mode, fleet, providers, hasPasswords } }: { session: Session }): ReactNode {
  const failure = FAILURES.get(new URLSearchParams(location.search).get('signInError') ?? '');
  const next = wantedPage();
  useEffect(() => {
    document.title = 'Sign in · Butler';
  }, []);
  return (
    <Stack className="panel">
      <img src="/favicon.svg" alt="" width={40} height={40} />
      <div>
        <h1>Sign in to Butler</h1>
        <p className="faint prose">Fleet {fleet}</p>
      </div>
      {failure && (
        <Notice tone="bad" title={failure[0]}>
          {failure[1]}
        </Notice>
      )}
      {mode === 'local' && <TokenSignIn />}
      {providers.map(({ name, displayName }) => (
        <Button
          key={name}
          component="a"
          href={withSearch(`/auth/login/${encodeURIComponent(name)}`, { next })}
          leftSection={<KeyRoundIcon />}
        >
          Continue with {displayName}
        </Button>
      ))}
      {hasPasswords && providers.length > 0 && <Divider label="or" />}
      {hasPasswords && <PasswordSignIn isOnlyWay={providers.length === 0} />}
      {mode === 'cluster' && !hasPasswords && providers.length === 0 && (
        <Notice tone="warn" title="There is no way to sign in yet">
          A platform admin must add an IdentityProvider, or give a User a password.
        </Notice>
      )}
    </Stack>
  );
}
