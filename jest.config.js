module.exports = {
  roots: ['<rootDir>/tests'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  // Source files name lazy imports by their built `.js` path.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  testEnvironment: '<rootDir>/tests/support/environment.js',
  setupFilesAfterEnv: ['<rootDir>/tests/support/setup.ts'],
  // Each run of the engine costs seconds to start, and all of them would not fit in CI's quarter of an hour.
  ...(process.env.RATCHET_TEST_THOROUGH ? {} : { testNamePattern: '^(?!.*\\[thorough\\])' }),
  // Only a guard against hangs: no test asserts on speed.
  testTimeout: 300_000,
  // Many tests wait for time-outs, so two cores keep three busy.
  maxWorkers: 3,
};
