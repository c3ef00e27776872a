/** Closes jest's output with one plain line that tools can read. A suite that cannot start counts as a failure. */
export default class TotalsReporter {
  onRunComplete(_contexts, results) {
    const failed = results.numFailedTests + results.numRuntimeErrorTestSuites;
    // The other reporters write when this call is over.
    process.once('exit', () => {
      console.log(`${results.numPassedTests} passed, ${failed} failed, ${results.numPendingTests} skipped`);
    });
  }
}
