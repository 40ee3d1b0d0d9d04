import js from '@eslint/js';
import vitest from '@vitest/eslint-plugin';
import { defineConfig } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import typescript from 'typescript-eslint';

const mayImport = {
  crds: [],
  constructs: ['crds'],
  apps: ['crds', 'constructs'],
  gitops: ['crds', 'constructs', 'apps'],
  controllers: ['crds'],
  cli: ['crds', 'constructs', 'apps', 'gitops', 'controllers'],
  console: ['crds', 'constructs', 'apps', 'gitops', 'controllers'],
};
const folders = Object.keys(mayImport);
const pureFolders = ['crds', 'constructs', 'apps'];
const purity = 'Synthesis is pure: no clock, randomness, environment, disk or network.';

function boundary(folder) {
  const forbidden = [...folders, 'test'].filter((other) => other !== folder && !mayImport[folder].includes(other));
  const regex = `^(\\.\\.\\x2f)+(${forbidden.join('|')})\\x2f`;
  const message = `${folder}/ may import ${mayImport[folder].join(', ') || 'no other folder'}.`;
  const impure = { regex: '^(node:)?(fs|os|https?|net|dns|child_process|process)(/|$)', message: purity };
  return {
    files: [`${folder}/**/*.{ts,tsx}`],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex, message }, ...(pureFolders.includes(folder) ? [impure] : [])] },
      ],
      'no-restricted-syntax': ['error', { selector: `ImportExpression[source.value=/${regex}/]`, message }],
    },
  };
}

export default defineConfig(
  { ignores: ['dist/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: folders.map((folder) => `${folder}/**/*.{ts,tsx}`),
    ignores: ['gitops/example/**'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  ...folders.map(boundary),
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
              regex: '^node:|^(\\.\\.\\x2f)+(server|controllers|cli|test)\\x2f',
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
    files: pureFolders.map((folder) => `${folder}/**/*.ts`),
    rules: {
      'no-restricted-globals': ['error', ...['Date', 'process', 'fetch'].map((name) => ({ name, message: purity }))],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random', message: purity }],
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
