// The commit that an offer would change.

import type { OfferedFile } from '../model/offer';
import { blobId, type Checkout, type TrackedFile } from '../support/git';
import { lfsPointer } from './lfs';

export interface Target {
  checkout: Checkout;
  tracked: Map<string, TrackedFile>;
  /** In the repository. */
  rewritePath: string;
  /** If false, only the rewrite file is offered. */
  holdsObjects: boolean;
}

export async function offeredFile({ checkout, tracked }: Target, file: string, content: Buffer): Promise<OfferedFile> {
  const entry = { path: file, mode: tracked.get(file)?.mode ?? '100644' };
  if (await checkout.usesLfs(file)) return { ...entry, blob: lfsPointer(content), large: content };
  return { ...entry, blob: content };
}

/** Whether the commit has other bytes at that path, or none. */
export function isNew({ tracked }: Target, { path, blob }: Pick<OfferedFile, 'path' | 'blob'>): boolean {
  return tracked.get(path)?.blob !== blobId(blob);
}
