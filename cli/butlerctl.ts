#!/usr/bin/env node
import { accessCommands } from './butlerctl/access.js';
import { addonCommands } from './butlerctl/addon.js';
import { Apply } from './butlerctl/apply.js';
import { Check } from './butlerctl/check.js';
import { ClusterCreate } from './butlerctl/cluster-create.js';
import { ClusterEdit } from './butlerctl/cluster-edit.js';
import { ClusterExport } from './butlerctl/cluster-export.js';
import { PoolAdd, PoolRemove } from './butlerctl/cluster-pool.js';
import { ClusterScale } from './butlerctl/cluster-scale.js';
import { ClusterUpdateTemplates } from './butlerctl/cluster-update-templates.js';
import { ClusterUpgrade } from './butlerctl/cluster-upgrade.js';
import { ClusterGet, ClusterList } from './butlerctl/cluster-view.js';
import { deletionCommands } from './butlerctl/deletion.js';
import { Plan } from './butlerctl/plan.js';
import { PrClose, PrList, PrMerge, PrRefresh, PrShow } from './butlerctl/pr.js';
import { Quota } from './butlerctl/quota.js';
import { secretCommands } from './butlerctl/secret.js';
import { Synth } from './butlerctl/synth.js';
import { Validate } from './butlerctl/validate.js';
import { ClusterAdopt } from './butlerctl/cluster-adopt.js';
import { ContextList, ContextUse } from './butlerctl/context.js';
import { ShowDrift } from './butlerctl/drift.js';
import { ClusterCerts, ClusterConditions, ClusterEvents, ClusterNodes, ClusterWatch } from './butlerctl/cluster-inspect.js';
import { ClusterKubeconfig } from './butlerctl/cluster-kubeconfig.js';
import { Credential, SignIn, SignOut } from './butlerctl/login.js';
import { main } from './main.js';

// In the order of the help.
await main('butlerctl', 'Kubernetes clusters through pull requests', [
  ClusterList,
  ClusterGet,
  ClusterCreate,
  ClusterScale,
  PoolAdd,
  PoolRemove,
  ClusterUpgrade,
  ClusterUpdateTemplates,
  ClusterEdit,
  ...deletionCommands,
  ClusterExport,
  ClusterAdopt,
  Apply,
  Quota,
  ...addonCommands,
  PrList,
  PrShow,
  PrMerge,
  PrRefresh,
  PrClose,
  Validate,
  Synth,
  Plan,
  Check,
  ClusterKubeconfig,
  ClusterNodes,
  ClusterEvents,
  ClusterConditions,
  ClusterWatch,
  ClusterCerts,
  ShowDrift,
  ...accessCommands,
  ...secretCommands,
  SignIn,
  SignOut,
  ContextList,
  ContextUse,
  Credential,
]);
