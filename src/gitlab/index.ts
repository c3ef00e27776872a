// The comment as a note on a GitLab merge request. The templates of examples/gitlab run this as dist/gitlab-note.cjs:
// with --searching after the gate, and without after the search.

import fs from 'node:fs';
import path from 'node:path';

import { failureSummary } from '../summary';
import { ASSEMBLY_FILE, assemblyPage } from '../summary/assembly';
import { commentPage } from '../summary/comment';
import { reviewPage } from '../summary/review';
import { messageOf } from '../support/errors';
import { printable } from '../support/text';
import { putNote } from './notes';
import { readPipeline, readReview, RESULTS } from './pipeline';

/** GitLab takes a million characters in a note. */
const PAGE_BYTES = 900_000;
const NO_TOKEN =
  "No note is written, since a job's own token may only read notes. " +
  'Set the variable BPFTRIM_NOTE_TOKEN to a token with the scope api.';

async function main(): Promise<void> {
  const pipeline = readPipeline();
  const post = async (markdown: string, mayCreate: boolean): Promise<void> => {
    console.log(pipeline.token ? await putNote(pipeline, markdown, mayCreate) : NO_TOKEN);
  };
  // The note of an earlier pipeline must not go on saying that all is well.
  const review = await readReview(pipeline, process.argv.includes('--searching')).catch(async (error: unknown) => {
    await post(failureSummary(messageOf(error)), false);
    throw error;
  });
  if (!review) return post(failureSummary('The job bpftrim-check ended without a report. Its log says why.'), false);

  const origin = { commit: pipeline.commit, runUrl: pipeline.jobUrl, isGitLab: true };
  fs.writeFileSync(path.join(RESULTS, 'summary.md'), `${reviewPage(review, origin, PAGE_BYTES)}\n`);
  const assembly = assemblyPage(review);
  if (assembly) fs.writeFileSync(path.join(RESULTS, ASSEMBLY_FILE), assembly);
  await post(commentPage(review, origin, PAGE_BYTES), true);
}

main().catch((error: unknown) => {
  console.error(`The note was not written: ${printable(messageOf(error))}.`);
  process.exitCode = 1;
});
