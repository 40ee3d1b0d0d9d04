// What a bootstrap adds to its fleet.
import { isDeepStrictEqual } from 'node:util';
import type { Fleet } from '../../apps/fleet.js';
import { CURRENT_RELEASE } from '../../apps/releases.js';
import { secretAt } from '../../apps/secrets/credentials.js';
import { engineOf } from '../../constructs/engines/index.js';
import { credentialsOf } from '../../constructs/providers/index.js';
import { withBootstrapDefaults } from '../../crds/bootstrap-defaults.js';
import { INSTALLATION_NAME, type InstallationSpec } from '../../crds/butler-installation.js';
import { mergeLayers, withValue, type Mapping } from '../../lib/data.js';
import { API_VERSION } from '../../crds/kind.js';
import { identityOf, type Resource, type SpecOf } from '../../crds/kinds.js';
import { requireValid, tidy } from '../diagnostic.js';
import { decode } from '../../lib/encoding.js';
import { loadEdited, type LoadedFleet } from '../intent/load.js';
import { withChanges } from '../layout.js';
import { IntentDraft } from '../operations/draft.js';
import { homeFile } from '../operations/home-file.js';
import { contextOf, type Operation, type OperationContext } from '../operations/operation.js';
import { setSecret } from '../secrets/set.js';
import type { Encrypt } from '../secrets/sops.js';
import type { BootstrapConfig } from './config.js';

export interface BootstrapFacts {
  /** Without them, the fleet gets no Secret. */
  readonly credentials?: {
    readonly entries: Readonly<Record<string, string>>;
    readonly encrypt: Encrypt;
    /** For a fleet that has none. */
    readonly recipients: readonly string[];
  };
  /** Known once the cluster runs. */
  readonly managementCluster?: SpecOf<'ButlerConfig'>['managementCluster'];
}

const PROGRAMS = ['controller', 'bootstrap', 'providers'] as const;

/** Hosted control planes keep their data on volumes, which a new cluster has from nowhere else. */
function newInstallation(
  { bootstrap, provider }: BootstrapConfig,
  own: Partial<InstallationSpec> = {},
): InstallationSpec {
  const { workers, controlPlane } = withBootstrapDefaults(bootstrap.spec, provider).cluster;
  const nodes = workers?.replicas || controlPlane.replicas;
  // The bootstrap itself needs no image of ours, and there is no default one.
  const withoutImage = PROGRAMS.filter((program) => !own.image && !own[program]);
  return {
    version: CURRENT_RELEASE.version,
    ...(nodes === 1 && { replicas: 1 }),
    ...(own.longhorn?.enabled !== false && { longhorn: { replicas: Math.min(3, nodes) } }),
    ...Object.fromEntries(withoutImage.map((program) => [program, { enabled: false }])),
  };
}

/** The file's resources with their defaults written out. Its settings of the platform go over those of the fleet. */
function wantedResources(
  { resources }: Fleet,
  config: BootstrapConfig,
  { managementCluster }: BootstrapFacts,
): Resource[] {
  const given = config.written.map(({ resource }) => resource);
  function settings<K extends 'ButlerInstallation' | 'ButlerConfig'>(
    kind: K,
    initial: Mapping,
    last?: Mapping,
  ): Resource<K> {
    const [existing] = resources.all<'ButlerInstallation' | 'ButlerConfig'>(kind);
    const own = given.find((each) => each.kind === kind);
    const spec = mergeLayers([existing?.spec ?? initial, own?.spec, last]);
    const metadata = { name: INSTALLATION_NAME, ...existing?.metadata, ...own?.metadata };
    return { apiVersion: API_VERSION, kind, metadata, spec } as Resource<K>;
  }
  const installation = settings(
    'ButlerInstallation',
    newInstallation(config, given.find((each) => each.kind === 'ButlerInstallation')?.spec),
  );
  const { bootstrap, provider } = config;
  // A pause is for the run at hand. In Git it would stop the new cluster's controller for good.
  const { paused, ...spec } = withBootstrapDefaults(bootstrap.spec, provider, installation.spec.imageMirror);
  // People may reach it by another name than its own kubeconfig does.
  const ownConfig = given.find((each) => each.kind === 'ButlerConfig');
  const endpoint = ownConfig?.spec.managementCluster?.endpoint ?? managementCluster?.endpoint;
  return [
    { ...bootstrap, spec },
    installation,
    settings('ButlerConfig', {}, managementCluster && { managementCluster: { ...managementCluster, endpoint } }),
    ...given.filter(({ kind }) => !['ClusterBootstrap', 'ButlerInstallation', 'ButlerConfig'].includes(kind)),
  ];
}

/** Only values go in, never the file's text, whose comments may hold a password. */
function store({ fleet, draft }: OperationContext, resource: Resource): void {
  const existing = fleet.resources.get(resource.kind, resource.metadata.name);
  const plain = withValue(resource, ['metadata', 'namespace'], undefined);
  if (!existing) draft.add(homeFile(fleet, resource), plain);
  else if (!isDeepStrictEqual(existing, resource)) draft.replace(existing, plain);
}

/** The fleet with the file's resources in it. Their faults point into the file. */
export function withBootstrap(base: LoadedFleet, config: BootstrapConfig, facts: BootstrapFacts = {}): LoadedFleet {
  const context = contextOf(base);
  for (const resource of wantedResources(base.fleet, config, facts)) store(context, resource);
  const origins = new Map(config.written.map(({ resource, document }) => [identityOf(resource), document]));
  const loaded = loadEdited(base, context.draft.changes(), origins);
  return { ...loaded, diagnostics: tidy([...config.faults, ...loaded.diagnostics]) };
}

/** Whether a bootstrap puts the provider's credentials into this fleet. It replaces none that are there. */
export const takesCredentials = (fleet: Fleet, { provider }: BootstrapConfig): boolean =>
  engineOf(fleet.intent.settings).decryptsSops && !secretAt(fleet, credentialsOf(provider).secret);

export const addBootstrap =
  (config: BootstrapConfig, facts: BootstrapFacts): Operation =>
  async (context) => {
    const added = withBootstrap(context, config, facts);
    requireValid(added.diagnostics);
    const draft = new IntentDraft(added);
    if (facts.credentials && takesCredentials(added.fleet, config)) {
      const { entries, encrypt, recipients } = facts.credentials;
      const request = {
        target: { provider: config.provider.metadata.name },
        entries: new Map(Object.entries(entries).map(([key, value]) => [key, Buffer.from(value)])),
        recipients: added.fleet.config.secrets ? undefined : recipients,
      };
      await setSecret(request, encrypt)({ ...context, ...added, draft });
    }
    for (const [path, bytes] of withChanges(added.source.files, draft.changes())) {
      if (bytes !== context.source.files.get(path)) context.draft.write(path, decode(bytes));
    }
    const { name } = config.bootstrap.spec.cluster;
    return { title: `Bootstrap the management cluster ${name}`, topic: ['bootstrap', name] };
  };
