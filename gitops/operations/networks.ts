import { findResource } from './find.js';
import type { Operation } from './operation.js';

/** The gate refuses it while a cluster holds one of its addresses. */
export const deleteNetworkPool =
  (name: string): Operation =>
  ({ fleet, draft }) => {
    draft.remove(findResource(fleet, 'NetworkPool', name));
    return { title: `Remove NetworkPool ${name}`, topic: ['delete', 'network', name] };
  };
