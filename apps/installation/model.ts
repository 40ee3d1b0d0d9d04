import type { Release } from '../../constructs/addons/release.js';
import type { ButlerProgramProps } from '../../constructs/installation/butler-program.js';
import type { Manifest } from '../../constructs/manifest.js';
import type { InstallationSpec } from '../../crds/butler-installation.js';
import type { FleetSettings } from '../../crds/fleet-settings.js';
import type { Component } from '../../crds/installation/components.js';
import type { Resource } from '../../crds/kinds.js';
import type { Path } from '../../lib/problem.js';
import type { ReleaseManifest } from '../../crds/release-manifest.js';
import type { Platform } from '../fleet.js';
import type { Parts } from './parts.js';

export interface InstallationLayer {
  readonly name: string;
  /** The layers that must be healthy first. One that the installation lacks stands for those that it would follow. */
  readonly after: readonly string[];
  /** Nothing waits for it. */
  readonly isOptional?: boolean;
  /** Clusters depend on it, so nothing of it is ever removed. */
  readonly isKept?: boolean;
  readonly releases?: readonly Release[];
  readonly programs?: readonly ButlerProgramProps[];
  readonly objects?: readonly Manifest[];
}

/** A ButlerInstallation with its defaults filled in. */
export interface Installation {
  readonly source: Resource<'ButlerInstallation'>;
  readonly spec: InstallationSpec;
  /** That of `spec.version`. */
  readonly release: ReleaseManifest;
  readonly parts: Parts;
  /** Each comes after those that it waits for. */
  readonly layers: readonly InstallationLayer[];
  readonly releases: readonly Release[];
  readonly components: readonly Component[];
}

/** What each layer is worked out from. */
export interface Context {
  readonly spec: InstallationSpec;
  readonly parts: Parts;
  readonly platform: Platform;
  readonly settings: FleetSettings;
  /** The release's version of a chart, provider or image. */
  readonly versionOf: (component: string) => string;
  /** Notes an error at a path of the spec. */
  readonly refuse: (path: Path, message: string, help: string, since?: string) => void;
}
