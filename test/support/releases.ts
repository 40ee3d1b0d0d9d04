import { CURRENT_RELEASE } from '../../apps/releases.js';
import { customResourceDefinition } from '../../crds/custom-resource-definition.js';

export const NOW = CURRENT_RELEASE.version;
export const NEXT = '90.0.0';

/** A release after this tool's own. */
export const release = ({ components = {}, ...rest }: any = {}) => ({
  ...CURRENT_RELEASE,
  version: NEXT,
  components: { ...CURRENT_RELEASE.components, ...components },
  ...rest,
});

/** The Team's CRD, with the fields of its spec edited. */
export function teamCrd(edit: (fields: any) => unknown) {
  const crd = JSON.parse(JSON.stringify(customResourceDefinition('Team')));
  edit(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties);
  return crd;
}
