import { Chart, type ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import type { Kind } from '../../crds/kinds.js';
import { KubeObject } from '../kube-object.js';
import { resourceFrom, type ResourceProps } from './props.js';

type ResourceConstruct<K extends Kind> = new (scope: Construct, id: string, props: ResourceProps<K>) => ApiObject;

const constructFor = <K extends Kind>(kind: K): ResourceConstruct<K> =>
  class extends KubeObject {
    constructor(scope: Construct, id: string, props: ResourceProps<K>) {
      super(scope, id, resourceFrom(kind, props, { name: id, namespace: Chart.of(scope).namespace }));
    }
  };

/** A Kubernetes cluster for workloads. */
export class TenantCluster extends constructFor('TenantCluster') {}

/** Settings that clusters share. It is the platform's, unless it has a team's namespace. */
export class ClusterProfile extends constructFor('ClusterProfile') {}

/** An addon in one cluster. */
export class TenantAddon extends constructFor('TenantAddon') {}

/** Who may use one cluster. */
export class ClusterAccess extends constructFor('ClusterAccess') {}

/** A group of people, with a namespace for its clusters. */
export class Team extends constructFor('Team') {}

/** A person, or an automation account. */
export class User extends constructFor('User') {}

/** Where people sign in. */
export class IdentityProvider extends constructFor('IdentityProvider') {}

/** The platform's settings. It must be named `butler`. */
export class ButlerConfig extends constructFor('ButlerConfig') {}

/** A place where machines can run. */
export class ProviderConfig extends constructFor('ProviderConfig') {}

/** Addresses that commands hand out to clusters. */
export class NetworkPool extends constructFor('NetworkPool') {}

/** An entry of the addon catalog. */
export class AddonDefinition extends constructFor('AddonDefinition') {}

/** An addon in the management cluster. */
export class ManagementAddon extends constructFor('ManagementAddon') {}

/** An addon in every cluster that matches a selector. */
export class PlatformAddon extends constructFor('PlatformAddon') {}

/** What Butler installs in the management cluster. */
export class ButlerInstallation extends constructFor('ButlerInstallation') {}

/** The management cluster itself. */
export class ClusterBootstrap extends constructFor('ClusterBootstrap') {}
