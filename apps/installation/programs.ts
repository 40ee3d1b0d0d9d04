// Butler's own Deployments, in the order in which an upgrade moves them.
import { mirrored } from '../../constructs/image-mirror.js';
import { grantTo, type ButlerProgramProps } from '../../constructs/installation/butler-program.js';
import type { Ingress, IngressPath } from '../../constructs/upstream/kubernetes.js';
import * as bootstrap from '../../crds/bootstrap-controller.js';
import { shardWorkloads } from '../../constructs/engines/shards.js';
import { CONSOLE, CONSOLE_SIGN_OUTS, consoleRules, consoleRulesByNamespace } from '../../crds/console.js';
import { groupBy } from '../../lib/data.js';
import { SYSTEM_NAMESPACE } from '../../crds/kind.js';
import * as machines from '../../crds/machine-controller.js';
import { readSecrets, rule, type PolicyRule } from '../../crds/policy-rule.js';
import { credentialsLocation } from '../../crds/providers/machines.js';
import type { OwnComponent } from '../../crds/release-manifest.js';
import * as status from '../../crds/status-controller.js';
import type { InstallationLayer } from '../fleet.js';
import { needsLookUps } from '../look-ups.js';
import { versionOf } from '../releases.js';
import { consoleRoute, type Route } from './ingress.js';
import type { Context } from './model.js';
import { STEWARD_NAMESPACE } from './charts.js';

type ProgramPart = Exclude<OwnComponent, 'crds'>;

/** What a program asks for, whatever the installation's settings. */
interface Needs extends Pick<
  ButlerProgramProps,
  'name' | 'command' | 'clusterRules' | 'hasSecretFiles' | 'servicePort' | 'caBundle'
> {
  readonly rulesByNamespace: ReadonlyMap<string, readonly PolicyRule[]>;
}

const CONTROLLER: Needs = {
  name: status.STATUS_CONTROLLER,
  command: [status.STATUS_CONTROLLER, '--check-kubeconfigs'],
  clusterRules: status.STATUS_CONTROLLER_RULES,
  rulesByNamespace: new Map([[SYSTEM_NAMESPACE, status.STATUS_CONTROLLER_NAMESPACE_RULES]]),
};

const BOOTSTRAP: Needs = {
  name: bootstrap.BOOTSTRAP_CONTROLLER,
  command: [bootstrap.BOOTSTRAP_CONTROLLER],
  clusterRules: bootstrap.BOOTSTRAP_CONTROLLER_RULES,
  rulesByNamespace: new Map([[SYSTEM_NAMESPACE, bootstrap.BOOTSTRAP_CONTROLLER_NAMESPACE_RULES]]),
  hasSecretFiles: true,
};

/** Unless the part is written out, only the types that machines are asked of, or that need a look-up. */
function providerNeeds({ spec, parts, platform: { resources } }: Context): Needs[] {
  const requested = resources.all('MachineRequest').map((each) => each.spec.providerRef.name);
  const bootstrapped = resources.all('ClusterBootstrap').map((each) => each.spec.provider);
  const configs = (parts.providers ? resources.all('ProviderConfig') : []).filter(
    (each) =>
      spec.providers ??
      (requested.includes(each.metadata.name) || bootstrapped.includes(each.spec.type) || needsLookUps(each)),
  );
  return [...groupBy(configs, (each) => each.spec.type)].map(([type, ofType]) => {
    const rulesByNamespace = new Map([[SYSTEM_NAMESPACE, machines.machineControllerRoleRules(type)]]);
    for (const { name, namespace } of ofType.flatMap((each) => credentialsLocation(each) ?? [])) {
      rulesByNamespace.set(namespace, [...(rulesByNamespace.get(namespace) ?? []), readSecrets(name)]);
    }
    return {
      name: machines.machineControllerName(type),
      command: ['butler-provider', `--type=${type}`],
      clusterRules: machines.machineControllerRules(type),
      rulesByNamespace,
    };
  });
}

function consoleNeeds({ spec, parts, settings, platform: { resources } }: Context, route?: Route): Needs[] {
  const command = [
    CONSOLE.name,
    `--branch=${settings.baseBranch}`,
    ...(settings.path ? [`--path=${settings.path}`] : []),
    ...(route ? [`--url=https://${route.host}`, '--trusted-proxies=1'] : []),
  ];
  const rulesByNamespace = consoleRulesByNamespace(resources.all('User'), resources.all('IdentityProvider'));
  // To see where the members of its etcd run.
  if (parts.steward)
    rulesByNamespace.set(STEWARD_NAMESPACE, [
      ...(rulesByNamespace.get(STEWARD_NAMESPACE) ?? []),
      rule('', ['pods'], 'list'),
    ]);
  const clusterRules = consoleRules(shardWorkloads(spec.syncShards));
  const needs = { name: CONSOLE.name, command, clusterRules, rulesByNamespace, servicePort: 80 };
  return parts.console ? [{ ...needs, caBundle: parts.console.caBundle }] : [];
}

const REQUESTS = { cpu: '50m', memory: '256Mi' };
const LIMITS = { cpu: '1', memory: '1Gi' };

function layerOf({ spec, parts }: Context, name: ProgramPart, after: string[], all: Needs[]): InstallationLayer {
  const part = parts[name];
  if (!part) return { name, after };
  const version = versionOf(spec, name);
  const { requests, limits } = part.resources ?? {};
  const programs = all.map(({ rulesByNamespace, ...needs }) => ({
    ...needs,
    namespaceRules: rulesByNamespace.get(SYSTEM_NAMESPACE) ?? [],
    version,
    image: mirrored(`${spec.image}:${version}`, spec.imageMirror),
    pullSecret: spec.imagePullSecretRef?.name,
    replicas: part.replicas ?? spec.replicas ?? 2,
    resources: { requests: { ...REQUESTS, ...requests }, limits: { ...LIMITS, ...limits } },
  }));
  return { name, after, programs };
}

function consoleIngress(route: Route | undefined): Ingress[] {
  if (!route) return [];
  const { host, className: ingressClassName, annotations, tls } = route;
  const { name } = CONSOLE;
  const paths: IngressPath[] = [
    { path: '/', pathType: 'Prefix', backend: { service: { name, port: { name: 'http' } } } },
  ];
  return [
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata: { name, namespace: SYSTEM_NAMESPACE, annotations },
      spec: { ingressClassName, tls, rules: [{ host, http: { paths } }] },
    },
  ];
}

export function programLayers(context: Context): InstallationLayer[] {
  const route = consoleRoute(context);
  const [providers, console] = [providerNeeds(context), consoleNeeds(context, route)];
  const signOuts = console.map(() => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: CONSOLE_SIGN_OUTS }));
  const layers = [
    // It comes early, so that it can report on the rest.
    layerOf(context, 'controller', ['cilium'], [CONTROLLER]),
    layerOf(context, 'bootstrap', ['controller'], [BOOTSTRAP]),
    layerOf(context, 'providers', ['bootstrap'], providers),
    { ...layerOf(context, 'console', ['providers'], console), objects: signOuts },
  ];
  if (!context.spec.image && layers.some(({ programs = [] }) => programs.length > 0)) {
    const help = 'set spec.image to where you publish it, such as registry.example.com/platform/butler';
    context.refuse([], "Butler's programs have no image, and there is no default", help);
  }
  const grants = [...providers, ...console].flatMap(({ name, rulesByNamespace }) =>
    [...rulesByNamespace].flatMap(([namespace, rules]) =>
      namespace === SYSTEM_NAMESPACE ? [] : grantTo(name, rules, namespace),
    ),
  );
  return [
    ...layers,
    // These could wait for ever, for a namespace or an address, so they are kept out of the chain.
    { name: 'grants', after: ['base'], isOptional: true, objects: grants },
    { name: 'console-ingress', after: ['base'], isOptional: true, objects: consoleIngress(route) },
  ];
}
