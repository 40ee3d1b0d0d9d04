import { join } from 'node:path';
import { unitsOf } from '../dist/apps/units/index.js';
import { toYamlInOrder } from '../dist/lib/yaml.js';
import { customResourceDefinition } from '../dist/crds/custom-resource-definition.js';
import { editorSchemas } from '../dist/crds/json-schema.js';
import { APPLIED_KINDS } from '../dist/crds/kinds.js';
import { GENERATED_FOLDER, isUnder, RENDERED_FOLDER } from '../dist/gitops/layout.js';
import { render } from '../dist/gitops/render/render.js';
import { TOOL_ROOT } from '../dist/gitops/tool.js';
import { generateIntent } from '../dist/gitops/typescript/generate.js';
import { WorkingTree } from '../dist/gitops/working-tree.js';
import { kindsReference } from './kinds-reference.js';
import { renovatePreset } from './renovate-preset.js';

const EXAMPLE = 'gitops/example';

/** They hold nothing but generated files. */
export const GENERATED_FOLDERS = ['crds/generated', `${EXAMPLE}/${GENERATED_FOLDER}`, `${EXAMPLE}/${RENDERED_FOLDER}`];

async function exampleFiles() {
  const { loaded, diagnostics } = await generateIntent(new WorkingTree(join(TOOL_ROOT, EXAMPLE)));
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.length > 0) {
    throw new Error(errors.map(({ file, line, message }) => `${EXAMPLE}/${file}:${line}: ${message}`).join('\n'));
  }
  const generated = [...loaded.source.files].filter(([path]) => isUnder(path, GENERATED_FOLDER));
  return [...generated, ...render(unitsOf(loaded.fleet))].map(([path, text]) => [`${EXAMPLE}/${path}`, String(text)]);
}

export const generatedFiles = async () =>
  new Map([
    ...APPLIED_KINDS.map(customResourceDefinition).map((crd) => [
      `crds/generated/${crd.metadata.name}.yaml`,
      `# Written by \`npm run generate\`.\n${toYamlInOrder(crd)}`,
    ]),
    ...Object.entries(editorSchemas()).map(([name, schema]) => [
      `crds/generated/${name}`,
      `${JSON.stringify(schema, null, 2)}\n`,
    ]),
    ['docs/reference/kinds.md', kindsReference()],
    ['renovate/butler.json', `${JSON.stringify(renovatePreset(), null, 2)}\n`],
    ...(await exampleFiles()),
  ]);
