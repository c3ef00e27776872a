import { asOperand } from '../support/files';
import type { Inputs } from '../workflow/inputs';

/** An option once for each value that is not empty. */
export function option(name: string, ...values: (string | undefined)[]): string[] {
  return values.flatMap((value) => (value ? [name, asOperand(value)] : []));
}

/** What `check` and `optimize` must agree on. */
export function loadOptions(inputs: Inputs): string[] {
  return [...option('--kernel', ...inputs.kernels), ...option('--config', inputs.config)];
}
