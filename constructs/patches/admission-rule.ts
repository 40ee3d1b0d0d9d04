import { getAt } from '../../lib/data.js';
import type { Problem } from '../../lib/problem.js';
import type { Cluster } from '../model/cluster.js';

/** A patched object may hold anything anywhere, so its fields are read by dotted path and are of unknown type. */
export class Fields {
  constructor(private readonly root: unknown) {}

  get(path: string): unknown {
    return getAt(this.root, path.split('.'));
  }

  has(path: string): boolean {
    return (this.get(path) ?? undefined) !== undefined;
  }

  list(path: string): unknown[] {
    const value = this.get(path);
    return Array.isArray(value) ? value : [];
  }

  items(path: string): Fields[] {
    return this.list(path).map((item) => new Fields(item));
  }

  under(path: string): Fields {
    return new Fields(this.get(path));
  }
}

export type Violation = Omit<Problem, 'path'>;

export interface Subject {
  readonly patched: Fields;
  /** The object as Butler made it. */
  readonly original: Fields;
  readonly cluster: Cluster;
}

export type Rule = (subject: Subject) => Iterable<Violation>;

/** Applies a rule to one part of an object. */
export const within =
  (path: string, rule: Rule): Rule =>
  ({ patched, original, cluster }) =>
    rule({ patched: patched.under(path), original: original.under(path), cluster });
