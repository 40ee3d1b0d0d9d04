// All that can be known and checked of an installation without a cluster.
import { SYNC_FOLDER } from '../../apps/units/unit.js';
import type { Fleet } from '../../apps/fleet.js';
import { engineOf } from '../../constructs/engines/index.js';
import { engineArtifact, mirrored } from '../../constructs/image-mirror.js';
import { INSTALLATION_NAME } from '../../crds/butler-installation.js';
import { getAt } from '../../lib/data.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import { ButlerError } from '../../lib/errors.js';
import { withoutCredentials } from '../../gitops/git/git.js';
import { viewFleet } from '../../gitops/inventory.js';
import { renderedObjects } from '../../gitops/render/read.js';
import type { Environment, Workspace } from '../../gitops/workspace.js';
import { assignAgeKeys, type AgeKey } from './age-keys.js';
import { isUrl, readFileOrUrl } from './download.js';
import { parseEngineManifests, type EngineManifests } from './engine-manifests.js';
import { gitAccess, type GitAccess, type GitCredentials } from './git-access.js';
import type { Installer } from './installer.js';
import { INSTALLERS } from './installers.js';
import { withImages } from './workloads.js';

export interface InstallInputs extends GitCredentials {
  /** @default repositoryUrl of butler.yaml, then the checkout's remote */
  readonly gitUrl?: string;
  /** The contents of key files. The fleet says whose each key is. */
  readonly ageKeys?: readonly string[];
  /** A file or URL. @default upstream's release */
  readonly engineManifests?: string;
  /** What they must match. @default the release's own, unless they are a file */
  readonly engineSha256?: string;
  /** The cluster follows this same fleet at another URL, branch or path. */
  readonly hasMoved?: boolean;
}

export interface InstallPlan {
  readonly fleet: Fleet;
  readonly settings: FleetSettings;
  readonly installer: Installer;
  readonly otherInstallers: readonly Installer[];
  readonly git: GitAccess;
  readonly ageKeys: readonly AgeKey[];
  /** The Secrets with age keys that the fleet's units ask for, and that Git does not deliver. */
  readonly neededKeys: readonly string[];
  readonly hasMoved: boolean;
  readonly hasOwnManifests: boolean;
  /** Fetches and checks them, once. A cluster that has its engine needs none. */
  readonly manifests: () => Promise<EngineManifests>;
  readonly notify: (message: string) => void;
}

export async function loadEngineManifests(
  installer: Installer,
  { engineManifests: given, engineSha256 }: InstallInputs,
  environment: Environment & { readonly fleet: Fleet },
): Promise<EngineManifests> {
  const { intent, resources } = environment.fleet;
  const mirror = resources.get('ButlerInstallation', INSTALLATION_NAME)?.spec.imageMirror;
  const inMirror = mirror && `${engineArtifact(intent.settings.engine, mirror)}:${installer.release}`;
  const place = given ?? inMirror ?? installer.manifestsUrl;
  const push = place === inMirror ? 'push a folder with its install.yaml there with `oras push`, or ' : '';
  const help = `${push}pass --engine-manifests with a file or HTTPS URL that has a copy of ${installer.manifestsUrl}`;
  const { text, sha256 } = await readFileOrUrl(place, environment, help);
  const shown = withoutCredentials(place);
  const expected = engineSha256?.toLowerCase() ?? installer.manifestsSha256;
  if (sha256 !== expected) {
    const whose = engineSha256 ? 'as given' : `as ${installer.title} ${installer.release} has`;
    const message = `${shown} has the SHA-256 ${sha256}, and not ${expected} ${whose}`;
    if (engineSha256) throw new ButlerError(message, 'check --engine-sha256, and where the manifests came from');
    const advice = `use an exact copy of ${installer.manifestsUrl}, or give the checksum of manifests that you have verified as --engine-sha256`;
    if (isUrl(place)) throw new ButlerError(message, advice);
    // Whoever can change a file on this machine can change the tool too.
    environment.notify(`warning: ${message}. It is taken as your own.`);
  }
  return parseEngineManifests(installer, text, shown);
}

/** Reads the merged fleet, since that is what the engine will apply. */
export async function planInstall(workspace: Workspace, inputs: InstallInputs): Promise<InstallPlan> {
  const { environment } = workspace;
  const { notify } = environment;
  const repository = await workspace.repository();
  const { loaded, snapshot } = await viewFleet(workspace, { withForge: false });
  const { fleet } = loaded;
  const { settings } = fleet.intent;
  if ((await snapshot.list(SYNC_FOLDER)).length === 0)
    throw new ButlerError(`${settings.baseBranch} has no ${SYNC_FOLDER}`, 'run `butlerctl synth`, and merge that');

  const installer = INSTALLERS[settings.engine];
  const git = gitAccess(settings, { gitUrl: inputs.gitUrl, remoteUrl: await repository.remoteUrl() }, inputs);
  if (git.token && git.address.protocol === 'http:')
    notify(`The token will travel unencrypted to ${git.address.host}.`);
  const { decryptsSops } = engineOf(settings);
  if (!decryptsSops && inputs.ageKeys?.length) notify(`${installer.title} decrypts nothing, so it gets no age key.`);

  const units = await renderedObjects(snapshot, (path) =>
    /^rendered\/(sync\/|namespaces\/|secrets\/flux-system\/)/.test(path),
  );
  const asked = units.map((each) => getAt(each, ['spec', 'decryption', 'secretRef', 'name']) as string | undefined);
  const delivered = units.filter(({ kind }) => kind === 'Secret').map(({ metadata }) => metadata.name);

  const load = async (): Promise<EngineManifests> => {
    const { objects, version } = await loadEngineManifests(installer, inputs, { ...environment, fleet });
    const mirror = fleet.resources.get('ButlerInstallation', INSTALLATION_NAME)?.spec.imageMirror;
    return { version, objects: objects.map((each) => withImages(each, (image) => mirrored(image, mirror))) };
  };
  let manifests: Promise<EngineManifests> | undefined;
  return {
    fleet,
    settings,
    installer,
    otherInstallers: Object.values(INSTALLERS).filter((each) => each !== installer),
    git,
    ageKeys: decryptsSops ? await assignAgeKeys(fleet, inputs.ageKeys ?? []) : [],
    neededKeys: [...new Set(asked.flatMap((name) => (name && !delivered.includes(name) ? [name] : [])))],
    hasMoved: inputs.hasMoved ?? false,
    hasOwnManifests: inputs.engineManifests !== undefined,
    manifests: () => (manifests ??= load()),
    notify,
  };
}
