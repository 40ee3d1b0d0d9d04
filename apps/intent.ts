import type { Cluster } from '../constructs/model/cluster.js';
import type { LooseManifest, Manifest } from '../constructs/manifest.js';
import type { FleetSettings } from '../crds/fleet-settings.js';
import { kinds, type Kind, type Resource } from '../crds/kinds.js';
import { getAt } from '../lib/data.js';
import { suggest, type Path, type Problem } from '../lib/problem.js';

/** Everything that a fleet declares. Every object that has a namespace names it. */
export interface Intent {
  readonly settings: FleetSettings;
  readonly resources: readonly Resource[];
  /** Secrets, encrypted with SOPS. */
  readonly secrets: readonly LooseManifest[];
  /** Other Kubernetes objects, from the fleet's TypeScript apps. */
  readonly objects: readonly LooseManifest[];
  /** The text of documents too broken to read. What they mention is not reported as missing. */
  readonly unreadable: readonly string[];
}

/** Notes a fault of one of the intent's objects, and the cluster in which it shows, if it is about one. */
export type Report = (subject: Manifest, problem: Problem, cluster?: Cluster) => void;

/** It is only a record, which tells the gate that the cluster was not lost. */
export const isReleased = (object: Manifest | undefined): boolean =>
  object?.kind === 'TenantCluster' && getAt(object, ['spec', 'state']) === 'Released';

/** The intent's resources by kind and name. */
export class Resources {
  private readonly byKind = new Map<Kind, Map<string, Resource>>();

  constructor(private readonly intent: Intent) {
    for (const resource of intent.resources) {
      if (isReleased(resource)) continue;
      const { kind, metadata } = resource;
      const named = this.byKind.get(kind) ?? new Map<string, Resource>();
      this.byKind.set(kind, named.set(Resources.key(kind, metadata.name, metadata.namespace), resource));
    }
  }

  /** Only a team's kinds need their namespace to be told apart. */
  private static key(kind: Kind, name: string, namespace = ''): string {
    return kinds[kind].scope === 'Team' ? `${namespace}/${name}` : name;
  }

  all<K extends Kind>(kind: K): Resource<K>[] {
    return [...(this.byKind.get(kind)?.values() ?? [])] as Resource<K>[];
  }

  get<K extends Kind>(kind: K, name: string, namespace?: string): Resource<K> | undefined {
    return this.byKind.get(kind)?.get(Resources.key(kind, name, namespace)) as Resource<K> | undefined;
  }

  mayBeUnreadable(kind: Kind, name = ''): boolean {
    return this.intent.unreadable.some((text) => text.includes(kind) && text.includes(name));
  }

  /** Follows a reference at `path` of `from`, and reports it if it leads nowhere. */
  follow<K extends Kind>(kind: K, name: string, from: Resource, path: Path, report: Report): Resource<K> | undefined {
    const { namespace } = from.metadata;
    const found = this.get(kind, name, namespace);
    if (!found && !this.mayBeUnreadable(kind, name)) {
      const names = this.all<Kind>(kind).map(({ metadata }) => metadata.name);
      const candidates = names.filter((each) => this.get(kind, each, namespace));
      const where = kind === 'TenantCluster' ? ` in namespace ${namespace}` : '';
      report(from, {
        path,
        message: `there is no ${kind} named ${name}${where}`,
        help: suggest(name, candidates, `declare it under fleet/`),
      });
    }
    return found;
  }
}
