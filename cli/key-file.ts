import { UsageMistake } from './command.js';

export function requireOneStandardInput(paths: readonly (string | undefined)[]): void {
  if (paths.filter((path) => path === '-').length > 1) throw new UsageMistake('standard input can be read once');
}

