// What synthesis tells the status controller about an installation, in an annotation of the rendered resource.
import * as z from 'zod';
import { GROUP } from '../kind.js';

/** The number is the version of the format. */
export const COMPONENTS_ANNOTATION = `${GROUP}/components.v1`;

/** On Butler's CRDs and Deployments: their release. */
export const VERSION_LABEL = 'app.kubernetes.io/version';

/** On each object of an installation: the layer that holds it. */
export const LAYER_LABEL = `${GROUP}/layer`;

const component = z.object({
  name: z.string(),
  layer: z.string(),
  /** Every layer that must be healthy first, directly or not. */
  after: z.array(z.string()),
  version: z.string().optional(),
  optional: z.boolean(),
  /** The object whose health is the component's. */
  object: z.object({ apiVersion: z.string(), kind: z.string(), name: z.string(), namespace: z.string().optional() }),
});
export type Component = z.output<typeof component>;

/** In the order of installation. */
export const componentList = z.array(component);

export const OPERATOR_GROUP = 'operator.cluster.x-k8s.io';
export const OPERATOR_API = `${OPERATOR_GROUP}/v1alpha2`;
export const PROVIDER_KINDS = [
  'CoreProvider',
  'BootstrapProvider',
  'ControlPlaneProvider',
  'InfrastructureProvider',
  'IPAMProvider',
] as const;
export type ProviderKind = (typeof PROVIDER_KINDS)[number];
