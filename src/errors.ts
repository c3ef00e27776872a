const EXAMPLES = {
  objects: 'build/*.bpf.o',
  'time-budget': '60',
  kernels: 'host',
  'output-dir': 'bpftrim-out',
  engine: 'tools/bpftrim',
};

export type InputName = keyof typeof EXAMPLES;

/** The workflow gave an input a value that cannot be used. */
export class InputError extends Error {
  constructor(input: InputName, problem: string) {
    super(`Input "${input}": ${problem}. Example: ${input}: ${EXAMPLES[input]}`);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
