export default {
  roots: ['<rootDir>/src', '<rootDir>/test/action', '<rootDir>/test/recipes'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['ts-jest', { useESM: true }] },
  testTimeout: 120_000,
  reporters: ['default', '<rootDir>/test/action/support/totals-reporter.js'],
};
