import { expect, it } from 'vitest';
import { installCommand } from '../../gitops/tool.js';

it.each([
  ['https://example.com/butler-{version}.tgz', 'npm install --global https://example.com/butler-2.0.0.tgz'],
  [
    'git+https://example.com/butler.git#v{version}',
    'npm pack git+https://example.com/butler.git#v2.0.0 && npm install --global ./butler-gitops-2.0.0.tgz',
  ],
])('says how to get the version that a fleet pins from %s', (source, command) => {
  expect(installCommand({ version: '2.0.0', source })).toBe(`get it with: ${command}`);
});
