import { useDidUpdate } from '@mantine/hooks';
import { useMutation } from '@tanstack/react-query';
import { useRef, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { queries, request, SESSION_KEY } from '../data/client.js';
import { useSession } from '../data/session.js';
import { StreamContext, useStream } from '../data/stream.js';
import { ActivityIcon, BlocksIcon, BoxesIcon, GitPullRequestIcon, LayersIcon, UsersIcon } from '../ui/icons.js';
import { ErrorNotice } from '../ui/states.js';
import { AccountMenu } from './account.js';
import { ConnectionPill, StaleNotices } from '../ui/connection.js';
import { ErrorBoundary } from './error-boundary.js';
import { Routes } from './routes.js';

const SECTIONS = [
  { label: 'Fleet', href: '/', icon: BoxesIcon },
  { label: 'Proposals', href: '/proposals', icon: GitPullRequestIcon },
  { label: 'Rollouts', href: '/rollouts', icon: LayersIcon },
  { label: 'Addons', href: '/addons', icon: BlocksIcon },
  { label: 'Teams', href: '/teams', icon: UsersIcon },
  { label: 'Platform', href: '/platform', icon: ActivityIcon, isForAdmins: true },
];

function Navigation({ path }: { path: string }): ReactNode {
  const { isPlatformAdmin } = useSession().user;
  const [, section = ''] = path.split('/');
  const current = section === 'clusters' ? '/' : `/${section}`;
  return (
    <nav aria-label="Main">
      {SECTIONS.filter(({ isForAdmins }) => isPlatformAdmin || !isForAdmins).map(({ label, href, icon: Mark }) => (
        <Link key={href} className="nav-link" href={href} aria-current={href === current ? 'page' : undefined}>
          <Mark />
          {label}
        </Link>
      ))}
    </nav>
  );
}

export function Shell(): ReactNode {
  const { fleet } = useSession();
  const [path] = useLocation();
  const streamed = useStream(/^\/clusters\/([^/]+\/[^/]+)/.exec(path)?.[1]);
  const signOut = useMutation({
    mutationFn: () => request('POST /api/session/end'),
    onSuccess: (session) => queries.setQueryData(SESSION_KEY, session),
  });
  const main = useRef<HTMLElement>(null);
  useDidUpdate(() => {
    // A cluster's tabs keep the focus. Elsewhere the keyboard and a screen reader start again at the new page.
    if (document.activeElement?.closest('.tabs')) return;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path]);

  return (
    <StreamContext value={streamed}>
      <div className="shell">
        <header className="sidebar">
          <a className="skip-link" href="#content">
            Skip to the content
          </a>
          <div className="sidebar-content">
            <Link className="brand" href="/">
              <img src="/favicon.svg" alt="" width={32} height={32} />
              <span className="prose">
                <strong>Butler</strong> <span className="faint small">{fleet}</span>
              </span>
            </Link>
            <Navigation path={path} />
            <div className="account">
              <ConnectionPill />
              <AccountMenu onSignOut={() => signOut.mutate()} />
            </div>
          </div>
        </header>
        <main id="content" ref={main} tabIndex={-1}>
          <StaleNotices />
          <ErrorNotice error={signOut.error} />
          <ErrorBoundary path={path}>
            <Routes />
          </ErrorBoundary>
        </main>
      </div>
    </StreamContext>
  );
}
