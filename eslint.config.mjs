import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import jest from 'eslint-plugin-jest';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// .dependency-cruiser.js has the rules on imports between folders.
const SHARED = ['core', 'infra', 'workflows', 'activities', 'workers', 'client', 'server', 'cli'];
const METHODS = readdirSync(new URL('methods', import.meta.url)).filter((name) => name !== 'registry');
const IMPURE_PARTS = 'methods/*/{infra,workflows,activities,client,server,dashboard,cli}/**';

const methodName = `/^(${METHODS.join('|')})$/`;
const namingAMethod = [
  `Literal[value=${methodName}]`,
  `MemberExpression > Identifier.property[name=${methodName}]`,
  `:matches(Property, TSPropertySignature) > Identifier.key[name=${methodName}]`,
  // Stored records have the parts of "decide" under this key.
  'MemberExpression[property.name="decision"]:matches([object.name=/^(spec|settings|roles|stored|state|result|run)$/], [object.property.name=/^(spec|settings)$/])',
].map((selector) => ({ selector, message: 'Shared code names no method. Give `Method` a hook for it.' }));

export default tseslint.config(
  { ignores: ['dist', '**/.ratchet', '**/.venv'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: [...SHARED, 'methods'].map((name) => `${name}/**/*.{ts,tsx}`),
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: ['tsconfig.json', 'server/dashboard/tsconfig.json'] } },
    rules: {
      '@typescript-eslint/consistent-type-imports': 'error',
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      // `return step()` ends a branch of a function that returns nothing.
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-unnecessary-condition': ['error', { allowConstantLoopConditions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: SHARED.map((name) => `${name}/**/*.{ts,tsx}`),
    rules: { 'no-restricted-syntax': ['error', ...namingAMethod] },
  },
  {
    files: ['{core,methods,workflows}/**/*.ts'],
    ignores: ['methods/*/{infra,activities,client,server,cli}/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^node:', message: 'This code does no I/O.' }] },
      ],
    },
  },
  {
    files: ['core/**/*.ts', 'methods/**/*.ts'],
    ignores: [IMPURE_PARTS],
    rules: {
      'no-restricted-globals': ['error', 'Date', 'process', 'fetch', 'setTimeout', 'performance'],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
    },
  },
  {
    // Whatever a command prints goes through terminal.ts, which keeps users' escapes from acting.
    files: ['cli/**/*.ts', 'methods/*/cli/*.ts'],
    ignores: ['cli/output/terminal.ts'],
    rules: {
      'no-console': 'error',
      'no-restricted-properties': ['error', { property: 'write', message: 'Use print() or say().' }],
    },
  },
  {
    files: ['tests/**/*.ts', 'bench/**/*.ts'],
    extends: [tseslint.configs.recommended, jest.configs['flat/recommended']],
  },
);
