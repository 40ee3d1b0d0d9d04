// What the contract suite needs of a provider, real or stand-in.
import type { Call, Front, Reply } from './front.js';

export interface SeenMachine {
  name: string;
  isRunning: boolean;
  cpu?: number;
  memoryMB?: number;
  instanceType?: string;
  /** The root disk first. */
  disksGB: number[];
  address?: string;
  publicAddress?: string;
  userData?: string;
  /** Wherever this provider keeps labels, as text. */
  labels: string;
}

type Maybe<T> = T | Promise<T>;

export interface Site {
  front: Front;
  /** Without `credentialsRef`. */
  settings: Record<string, unknown>;
  credentials: Record<string, string>;
  image: string;
  /** The instance type for 4 CPUs and 8 GiB, in a cloud. */
  instanceType?: string;
  loadBalancer?: { name: string; members(): Maybe<number> };
  wrong: {
    credentials: Record<string, string>;
    image: string;
    network: Record<string, unknown>;
    /** What leaves the private authority out. @default no caBundle */
    trust?: { credentials: Record<string, string> };
  };
  /** How it says "slow down". */
  throttled: Reply;
  isWrite(call: Call): boolean;
  /** Lets a moment pass. */
  tick(): Maybe<void>;
  reset(): Maybe<void>;
  machines(): Maybe<SeenMachine[]>;
  /** The ids of every machine, disk, interface and address. */
  inventory(): Maybe<string[]>;
  /** Somebody else makes a machine. */
  addForeign(name: string): Maybe<void>;
  /** Pushes what belongs to this machine off the first page of lists. Gives nothing of it a new owner. */
  crowd(name: string): Maybe<void>;
  /** The next creation fails in this provider's own way. */
  failNext(cause: 'capacity' | 'quota'): void;
}

/** Work that a stand-in finishes two ticks later. */
export class Clock {
  private due: (() => void)[][] = [[], []];

  later(work: () => void) {
    this.due[1]!.push(work);
  }

  readonly tick = () => {
    this.due.push([]);
    for (const work of this.due.shift()!) work();
  };

  reset() {
    this.due = [[], []];
  }
}

let leases = 0;
export const nextAddress = () => `127.0.${3 + Math.floor(leases / 250)}.${(leases++ % 250) + 1}`;

/** Unknown fields, as `a.b[0].c`. In the shape, `true` is any value and a list holds the shape of its items. */
export function strayFields(value: any, shape: any, path = ''): string[] {
  if (shape === true) return [];
  if (shape === undefined) return [path];
  if (Array.isArray(shape)) {
    return Array.isArray(value) ? value.flatMap((item, at) => strayFields(item, shape[0], `${path}[${at}]`)) : [path];
  }
  if (typeof value !== 'object') return [path];
  return Object.keys(value).flatMap((key) => strayFields(value[key], shape[key], path ? `${path}.${key}` : key));
}

/** A shape whose fields take any value. */
export const fields = (names: string) => Object.fromEntries(names.split(/\s+/).map((name) => [name, true]));
