import fs from 'node:fs';

/**
 * Closes jest's output with one plain line that tools can read. A suite that cannot start counts as a failure.
 * Lists the skipped tests for scripts/skips.sh.
 */
export default class TotalsReporter {
  onRunComplete(_contexts, results) {
    const failed = results.numFailedTests + results.numRuntimeErrorTestSuites;
    const skipped = results.testResults
      .flatMap((suite) => suite.testResults)
      .filter(({ status }) => status !== 'passed' && status !== 'failed');
    fs.writeFileSync('build/skips-action.txt', skipped.map(({ fullName }) => `Skipped: ${fullName}\n`).join(''));
    // The other reporters write when this call is over.
    process.once('exit', () => {
      console.log(`${results.numPassedTests} passed, ${failed} failed, ${results.numPendingTests} skipped`);
    });
  }
}
