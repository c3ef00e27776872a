import { createHash } from 'node:crypto';

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

/** A short digest of values that JSON can hold. */
export function digestOf(...values: unknown[]): string {
  return sha256(JSON.stringify(values)).slice(0, 16);
}
