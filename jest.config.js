export default {
  roots: ['<rootDir>/src', '<rootDir>/test/action', '<rootDir>/test/recipes'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['ts-jest', { useESM: true }] },
  globalSetup: '<rootDir>/test/action/support/github/fetch-description.js',
  // The tests mostly wait, since the Action spaces its writes to GitHub a second apart.
  maxWorkers: 3,
  testTimeout: 120_000,
  reporters: ['default', '<rootDir>/test/action/support/totals-reporter.js'],
};
