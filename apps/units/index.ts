import { OBJECTS_CHART, OBJECTS_CHART_FOLDER } from '../../constructs/addons/release.js';
import type { Fleet } from '../fleet.js';
import { clusterUnit } from './cluster.js';
import { installationUnits } from './installation.js';
import { namespacesOf, namespaceUnit } from './namespace.js';
import { platformUnits } from './platform.js';
import { rightsUnits } from './rights.js';
import { secretUnits } from './secrets.js';
import type { Unit } from './unit.js';

const objectsChart: Unit = {
  folder: OBJECTS_CHART_FOLDER,
  input: null,
  build(app) {
    for (const [name, text] of Object.entries(OBJECTS_CHART)) app.files.set(`${OBJECTS_CHART_FOLDER}/${name}`, text);
  },
};

/** All of rendered/. */
export const unitsOf = (fleet: Fleet): Unit[] => [
  objectsChart,
  ...platformUnits(fleet),
  ...installationUnits(fleet),
  ...rightsUnits(fleet),
  ...secretUnits(fleet),
  ...[...namespacesOf(fleet)].map((namespace) => namespaceUnit(fleet, namespace)),
  ...fleet.clusters.map((cluster) => clusterUnit(fleet, cluster)),
];
