// A sync that prunes first waits for what it applied to stop Progressing, and no later commit is applied meanwhile.
// So nothing that a commit can change may stay Progressing for as long as a tenant is down.
import { OPERATOR_GROUP, PROVIDER_KINDS } from '../../crds/installation/components.js';
import { GROUP } from '../../crds/kind.js';
import type { StringMap } from '../manifest.js';

// Argo CD gives a custom rule no `string` library.
const PRELUDE = `local spec, status = obj.spec or {}, obj.status or {}
local function health(state, message) return { status = state, message = message or "" } end
local function condition(name)
  for _, each in ipairs(status.conditions or {}) do
    if each.type == name and each.observedGeneration == obj.metadata.generation then return each end
  end
  return {}
end
`;

const CLUSTER = `local available = condition("Available")
if available.status == "True" then return health("Healthy") end
if spec.paused then return health("Suspended", "Paused") end
if available.status ~= nil and (status.initialization or {}).controlPlaneInitialized then
  return health("Degraded", available.message)
end
return health("Progressing", available.message or "Waiting for Cluster API")
`;

const HELM_RELEASE = `if spec.suspend then return health("Healthy", "Suspended") end
local ready = condition("Ready")
if ready.status == "True" then return health("Healthy", ready.message) end
if ready.status == "False" then return health("Degraded", ready.message) end
return health("Progressing", ready.message or "Waiting for helm-controller")
`;

const TENANT_CLUSTER = `if spec.state == "Deleted" then return { status = "Healthy", message = "Deleted" } end
return { status = status.phase == "Failed" and "Degraded" or "Healthy", message = status.phase or "" }
`;

const PROVIDER = `for _, each in ipairs(status.conditions or {}) do
  if each.type == "Ready" and each.status == "True" and status.installedVersion == spec.version then
    return health("Healthy")
  end
end
for _, each in ipairs(status.conditions or {}) do
  if each.status == "False" then return health("Degraded", each.message) end
end
return health("Progressing", "Waiting for Cluster API's operator")
`;

const PART_OF_CLUSTER = 'return { status = "Healthy", message = "The Cluster reports on its machines" }\n';

/** Argo CD's own rule would fail a whole wave while a chart's repository is down. */
const CHART_SOURCE = 'return { status = "Healthy", message = "Its release reports on it" }\n';

const RULES: StringMap = {
  'cluster.x-k8s.io_Cluster': PRELUDE + CLUSTER,
  'cluster.x-k8s.io_MachineDeployment': PART_OF_CLUSTER,
  'cluster.x-k8s.io_MachineHealthCheck': PART_OF_CLUSTER,
  'helm.toolkit.fluxcd.io_HelmRelease': PRELUDE + HELM_RELEASE,
  'source.toolkit.fluxcd.io_HelmRepository': CHART_SOURCE,
  ...Object.fromEntries(PROVIDER_KINDS.map((kind) => [`${OPERATOR_GROUP}_${kind}`, PRELUDE + PROVIDER])),
  [`${GROUP}_TenantCluster`]: `local spec, status = obj.spec or {}, obj.status or {}\n${TENANT_CLUSTER}`,
};

/** Entries of argocd-cm. */
export const HEALTH_RULES: StringMap = Object.fromEntries(
  Object.entries(RULES).map(([groupKind, script]) => [`resource.customizations.health.${groupKind}`, script]),
);
