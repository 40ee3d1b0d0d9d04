import type { AddonDefinitionSpec, Catalog } from '../../crds/addon-definition.js';
import { dataAddons } from './data.js';
import { observabilityAddons } from './observability.js';
import { operationsAddons } from './operations.js';
import { platformAddons } from './platform.js';
import { serviceMeshAddons } from './service-mesh.js';

const listedUnder = (category: AddonDefinitionSpec['category'], addons: Catalog): Catalog =>
  Object.fromEntries(Object.entries(addons).map(([name, addon]) => [name, { ...addon, category }]));

/** The addons that every fleet can use without defining them. */
export const builtInCatalog: Catalog = {
  ...platformAddons,
  ...listedUnder('observability', observabilityAddons),
  ...operationsAddons,
  ...listedUnder('service-mesh', serviceMeshAddons),
  ...dataAddons,
};
