import type { Inputs } from '../inputs';

/** Paths as arguments that cannot be taken for options. */
export function operands(...files: string[]): string[] {
  return files.map((file) => (file.startsWith('-') ? `./${file}` : file));
}

/** An option once for each value that is not empty. */
export function option(name: string, ...values: (string | undefined)[]): string[] {
  return values.flatMap((value) => (value ? [name, ...operands(value)] : []));
}

/** What `check` and `optimize` must agree on. */
export function loadOptions(inputs: Inputs): string[] {
  return [...option('--kernel', ...inputs.kernels), ...option('--config', inputs.config)];
}
