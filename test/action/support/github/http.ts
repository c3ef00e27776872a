export interface Request {
  method: string;
  url: URL;
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
}

/** A body that is no Buffer is sent as JSON. */
export interface Reply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export function ok(body: unknown, status = 200): Reply {
  return { status, body };
}

export function refusal(status: number, message: string, headers?: Record<string, string>): Reply {
  return { status, body: { message }, headers };
}

export const NOT_FOUND = refusal(404, 'Not Found');

export function jsonOf({ body }: Request): unknown {
  return body.length > 0 ? JSON.parse(body.toString()) : undefined;
}
