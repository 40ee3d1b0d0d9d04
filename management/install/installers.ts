import type { EngineType } from '../../crds/fleet-settings.js';
import { argocd } from './argocd.js';
import { flux } from './flux.js';
import type { Installer } from './installer.js';

export const INSTALLERS: Readonly<Record<EngineType, Installer>> = { flux, argocd };
