import js from '@eslint/js';
import vitest from '@vitest/eslint-plugin';
import { defineConfig } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { layout, MAY_IMPORT, PURITY } from './scripts/layout-rules.js';

const sourceIn = (folders) => folders.map((folder) => `${folder}/**/*.{ts,tsx}`);
const impureGlobals = ['Date', 'performance', 'setTimeout', 'setInterval', 'crypto', 'process', 'fetch'];

export default defineConfig(
  { ignores: ['dist/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: sourceIn(Object.keys(MAY_IMPORT)),
    ignores: ['gitops/example/**'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { layout },
    rules: {
      'layout/folders': 'error',
      'layout/no-cycle': 'error',
      'layout/plumbing': 'error',
      'layout/clipanion': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  { files: sourceIn(['cli']), rules: { 'layout/clipanion': 'off' } },
  {
    // The type of a command's flags is inferred from their declarations.
    files: sourceIn(['cli/base', 'cli/butleradm', 'cli/butlerctl']),
    rules: { '@typescript-eslint/explicit-function-return-type': 'off' },
  },
  {
    files: ['console/web/**/*.{ts,tsx}'],
    plugins: { 'react-hooks': reactHooks },
    rules: {
      'react-hooks/rules-of-hooks': 'error',
      'react-hooks/exhaustive-deps': 'error',
      'no-restricted-imports': [
        'error',
        {
          paths: [{ name: 'lucide-react', message: 'Add the icon to ui/icons.ts.' }],
          patterns: [
            {
              regex: '^node:|^(\\.\\.\\x2f)+(server|lib\\x2fnode|kube|controllers|management)\\x2f',
              message: 'The pages run in a browser, and know the server through console/api.ts.',
            },
          ],
        },
      ],
      'no-restricted-syntax': [
        'error',
        {
          selector: '[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]',
          message: "Users' text stays text.",
        },
      ],
    },
  },
  {
    files: sourceIn(['lib', 'crds', 'constructs', 'apps']),
    ignores: ['lib/node/**'],
    rules: {
      'layout/pure': 'error',
      'no-restricted-globals': ['error', ...impureGlobals.map((name) => ({ name, message: PURITY }))],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random', message: PURITY }],
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^(node:)?crypto$',
              importNamePattern: '[rR]andom|^(generate|webcrypto|default)',
              message: PURITY,
            },
          ],
        },
      ],
    },
  },
  {
    files: ['test/**/*.ts', 'gitops/example/**/*.ts', '*.ts'],
    extends: [typescript.configs.recommended],
    rules: { '@typescript-eslint/no-explicit-any': 'off' },
  },
  {
    files: ['test/**/*.ts'],
    plugins: { vitest },
    rules: {
      'vitest/expect-expect': ['error', { assertFunctionNames: ['expect', 'expect*'] }],
      'vitest/no-focused-tests': 'error',
      'vitest/no-identical-title': 'error',
      'vitest/valid-expect': ['error', { maxArgs: 2 }],
    },
  },
);
