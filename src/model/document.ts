import * as v from 'valibot';

/** Reads JSON that carries a version. What it throws names the first field that does not fit. */
export function parseDocument<Schema extends v.GenericSchema>(
  schema: Schema,
  version: number,
  text: string,
): v.InferOutput<Schema> {
  const json: unknown = JSON.parse(text);
  if (v.is(v.object({ version: v.number() }), json) && json.version !== version) {
    throw new Error(
      `it has version ${json.version} and this Action reads ${version}; use the two from the same release`,
    );
  }
  const result = v.safeParse(schema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new Error(`at ${v.getDotPath(issue) ?? 'the top'}: ${issue.message}`);
}
