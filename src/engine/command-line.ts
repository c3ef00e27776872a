import fs from 'node:fs';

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

/** The workflow's packets, with the dumps of the maps that one of these objects has. The engine refuses any other. */
export function trafficOptions({ packets, maps }: Inputs, objects: string[]): string[] {
  // A map's name stands in the object's string table.
  const dumps = maps.filter(({ name }) => objects.some((file) => fs.readFileSync(file).includes(`${name}\0`)));
  return [...option('--packets', packets), ...dumps.map(({ name, file }) => `--map=${name}=${file}`)];
}
