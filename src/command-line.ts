import type { Inputs } from './inputs';
import type { OutputFolder } from './output-folder';

/** The engine's arguments: `optimize`, or `stats` if there is no time to search. */
export function engineArguments(inputs: Inputs, objects: string[], folder: OutputFolder): string[] {
  const files = objects.map((file) => (file.startsWith('-') ? `./${file}` : file));
  const common = ['--report', folder.reportFile, ...inputs.kernels.flatMap((kernel) => ['--kernel', kernel])];
  if (inputs.timeBudget === 0) return ['stats', ...files, ...common];

  const search = ['--time', String(inputs.timeBudget), '--rewrites', folder.rewriteFile];
  return ['optimize', ...files, '-o', `${folder.path}/`, ...search, ...common];
}
