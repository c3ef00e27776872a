import { engineArguments } from './command-line';
import { findEngine, runEngine } from './engine';
import { readInputs } from './inputs';
import { findObjects } from './objects';
import { prepareOutputFolder } from './output-folder';
import { publishFailure, publishReport } from './publish';
import { readReport } from './report';

/** The whole Action. It never throws: a failure is reported to the runner and sets the exit code. */
export async function run(): Promise<void> {
  try {
    const inputs = readInputs();
    const objects = await findObjects(inputs.patterns, inputs.outputDir);
    const engine = await findEngine(inputs.engine);
    const folder = await prepareOutputFolder(inputs.outputDir);
    await runEngine(engine, engineArguments(inputs, objects, folder));
    await publishReport(await readReport(folder.reportFile), folder);
  } catch (error) {
    await publishFailure(error);
  }
}
