/** A finding calls the program's name `program`, and everything else `name`. */
interface AboutProgram {
  object?: string | null;
  name?: string | null;
  program?: string | null;
}

/** The same for all that is about one program of one object. */
export function programKey({ object, name, program }: AboutProgram): string {
  return JSON.stringify([object, name ?? program]);
}

export function programCount(entries: AboutProgram[]): number {
  return new Set(entries.map(programKey)).size;
}
