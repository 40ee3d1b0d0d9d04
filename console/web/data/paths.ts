import type { ClusterName } from '../../api.js';

export const keyOf = ({ namespace, name }: ClusterName): string => `${namespace}/${name}`;

const pathOf = (...steps: string[]): string => `/${steps.map(encodeURIComponent).join('/')}`;

export const clusterPath = ({ namespace, name }: ClusterName, ...more: string[]): string =>
  pathOf('clusters', namespace, name, ...more);

export const proposalPath = (id: string): string => pathOf('proposals', ...id.split('/'));

export const withSearch = (path: string, search: Record<string, string>): string =>
  `${path}?${new URLSearchParams(search)}`;
