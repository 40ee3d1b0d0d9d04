import type { FleetSettings } from '../../crds/fleet-settings.js';
import { contentHash } from '../hash.js';
import type { StringMap } from '../manifest.js';
import {
  ARGOCD_API,
  ARGOCD_NAMESPACE,
  LOCAL_SERVER,
  SYNC_WAVE,
  type Application,
  type ApplicationSource,
  type AppProject,
} from '../upstream/argocd.js';

/** Argo CD uses an Application's name as a label value. */
const LONGEST_NAME = 63;

/** Only a shortened name has the full length, so it cannot equal one that was left whole. */
export function argoName(role: string, name: string): string {
  const whole = `butler-${role}-${name}`;
  if (whole.length < LONGEST_NAME) return whole;
  const suffix = `-${contentHash(whole)}`;
  return whole.replaceAll('.', '-').slice(0, LONGEST_NAME - suffix.length) + suffix;
}

export const PLATFORM_PROJECT = 'butler-platform';

/** GitLab answers a URL without `.git` with a redirect, which Git follows and Argo CD does not. */
export const repoUrlOf = ({ forge, repositoryUrl = '' }: Pick<FleetSettings, 'forge' | 'repositoryUrl'>): string =>
  forge === 'gitlab' && /^https?:/.test(repositoryUrl) ? repositoryUrl.replace(/(\.git)?\/*$/, '.git') : repositoryUrl;

/** A commit elsewhere in the repository then costs the Application nothing. */
export const ONLY_OWN_FOLDER: StringMap = { 'argocd.argoproj.io/manifest-generate-paths': '.' };

export const inWave = (wave: number): StringMap => ({ [SYNC_WAVE]: String(wave) });

export const appProject = (name: string, spec: AppProject['spec']): AppProject => ({
  apiVersion: ARGOCD_API,
  kind: 'AppProject',
  metadata: { name, namespace: ARGOCD_NAMESPACE, annotations: inWave(-1) },
  spec,
});

export interface ApplicationProps {
  readonly name: string;
  readonly source: ApplicationSource;
  /** @default the platform's, which may apply anything */
  readonly project?: string;
  /** @default Argo CD's own */
  readonly namespace?: string;
  readonly annotations?: StringMap;
  readonly syncOptions?: readonly string[];
  /** Every sync goes through all its waves, so that a second try cannot skip an unhealthy one. @default false */
  readonly isOrdered?: boolean;
  /** Removing the Application deletes what it holds. @default false */
  readonly cascades?: boolean;
}

export function application(props: ApplicationProps): Application {
  const { name, source, project = PLATFORM_PROJECT, namespace = ARGOCD_NAMESPACE, syncOptions = [] } = props;
  return {
    apiVersion: ARGOCD_API,
    kind: 'Application',
    metadata: {
      name,
      namespace: ARGOCD_NAMESPACE,
      annotations: { 'argocd.argoproj.io/compare-options': 'ServerSideDiff=true', ...props.annotations },
      finalizers: props.cascades ? ['resources-finalizer.argocd.argoproj.io/background'] : undefined,
    },
    spec: {
      project,
      source,
      destination: { server: LOCAL_SERVER, namespace },
      syncPolicy: {
        // No unit is ever rendered empty, so `allowEmpty` stays off and an emptied folder prunes nothing.
        automated: { prune: true, selfHeal: true },
        syncOptions: [
          'ServerSideApply=true',
          // Foreground deletion would take a Cluster's parts away before Cluster API has put them in order.
          'PrunePropagationPolicy=background',
          // A sync waits only for the health of what it applies.
          ...(props.isOrdered ? [] : ['ApplyOutOfSyncOnly=true']),
          ...syncOptions,
        ],
        // Without `refresh`, endless retries of a bad commit would keep its fix out.
        retry: { limit: -1, refresh: true, backoff: { duration: '10s', factor: 2, maxDuration: '3m' } },
      },
    },
  };
}
