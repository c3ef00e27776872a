// One comment for each key, updated in place.

import { commentMarker } from '../summary/comment';
import { type Api, BOT_LOGIN, lookingFirst, ONCE, tokenOwner } from './client';

/** GitHub takes 65,536 characters. The rest is for the markers. */
export const COMMENT_BYTES = 65_000;

export interface Comment {
  pullRequest: number;
  key: string;
  markdown: string;
  /** If false, only an earlier comment is updated. */
  mayCreate: boolean;
  /** A digest of what the gate found. */
  gate?: string;
  /** More is to come, so a comment with the same `gate` says as much already, and stays. */
  isEarly?: boolean;
}

interface Posted {
  id: number;
  body?: string;
  html_url: string;
}

/** Returns the comment's address, or nothing if there is no comment. */
export async function putComment(api: Api, comment: Comment): Promise<string> {
  const marker = commentMarker(comment.key);
  const stamp = comment.gate ? `\n\n<!-- bpftrim-gate ${comment.gate} -->` : '';
  const body = `${marker}\n${comment.markdown}${stamp}`;
  const thread = { ...api.repo, issue_number: comment.pullRequest };

  /** The oldest one. Others come from runs that raced, or from a write that landed late, and go. */
  const findOne = async (): Promise<Posted | undefined> => {
    const [oldest, ...others] = await ownComments(api, comment.pullRequest, marker);
    for (const { id } of others) await api.rest.issues.deleteComment({ ...api.repo, comment_id: id, ...ONCE });
    return oldest;
  };
  return lookingFirst(async (isRepeat) => {
    let posted = await findOne();
    if (!posted && comment.mayCreate) {
      posted = (await api.rest.issues.createComment({ ...thread, body, ...ONCE })).data;
      if (isRepeat) posted = (await findOne()) ?? posted;
    }
    if (posted && posted.body !== body && !(comment.isEarly && posted.body?.endsWith(stamp)))
      await api.rest.issues.updateComment({ ...api.repo, comment_id: posted.id, body });
    return posted?.html_url ?? '';
  });
}

/** Anyone can copy the marker into a comment, so the author counts too. Paging stops at the first page with a match. */
async function ownComments(api: Api, pullRequest: number, marker: string): Promise<Posted[]> {
  let self: string | undefined;
  const query = { ...api.repo, issue_number: pullRequest, per_page: 100 };
  for await (const { data } of api.paginate.iterator(api.rest.issues.listComments, query)) {
    const marked = data.filter(({ body }) => body?.startsWith(marker));
    if (marked.some(({ user }) => user?.login !== BOT_LOGIN)) self ??= await tokenOwner(api);
    const own = marked.filter(({ user }) => user?.login === BOT_LOGIN || user?.login === self);
    if (own.length > 0) return own;
  }
  return [];
}
