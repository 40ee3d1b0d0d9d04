import type { BaseContext } from 'clipanion';

export interface Context extends BaseContext {
  readonly cwd: string;
}

export const EXIT = { done: 0, failed: 1, usage: 2 } as const;
