// What became of the bot's pull request, in words.

import { isForVerifier } from '../model/gains';
import type { Offer } from '../model/offer';
import { counted, grouped } from '../support/text';
import { blocks, code, folded } from './markdown';

export interface Outcome {
  /** For the job summary. */
  markdown: string;
  /** Plain text for the run's page, where a maintainer has something to do. */
  notice?: string;
}

interface PullRequest {
  number: number;
  html_url: string;
}

export const OUTCOMES = {
  proposed: (pull: PullRequest): Outcome => ({ markdown: `The result is in ${link(pull)}.` }),
  upToDate: (pull: PullRequest): Outcome => ({ markdown: `Up to date: ${link(pull)}.` }),
  declined: (pull: PullRequest): Outcome => none(`${link(pull)} was declined`),
  justMerged: (pull: PullRequest): Outcome => none(`this push merges ${link(pull)}`),
  mergedLater: (pull: PullRequest): Outcome => none(`${link(pull)} was merged after this commit`),
  overtaken: (): Outcome => ({ markdown: 'The pull request is left to the run of a later commit.' }),

  belowMinGain(offer: Offer, closed: PullRequest | undefined): Outcome {
    return closed ? { markdown: `Closed ${link(closed)}: ${shortfall(offer)}.` } : none(shortfall(offer));
  },

  takenOver(branch: string): Outcome {
    const text = "has a person's commit, so bpftrim leaves it alone. Merge or delete it to get updates again.";
    return { markdown: `The branch ${code(branch)} ${text}`, notice: `The branch ${branch} ${text}` };
  },

  sharedFiles(): Outcome {
    const { markdown } = none(
      'the cells of a matrix would replace one rewrite file in turn. Name a value of the matrix in "output-dir", ' +
        'or give "key" to the one cell that is to offer. "deliver: artifact" asks for none',
    );
    return { markdown, notice: markdown };
  },

  forbidden(reply: string): Outcome {
    const { markdown } = none(
      'the job needs "contents: write" and "pull-requests: write" for one. "deliver: artifact" asks for none',
    );
    return { markdown, notice: `${markdown} GitHub says: ${reply}` };
  },

  lacksWorkflows(branch: string): Outcome {
    const text =
      'takes "workflows: write", which the job\'s own token cannot have. GitHub asks for it when the workflow files have ' +
      'changed since this commit, or since the branch was made. Delete the branch if it is there, and run the workflow on ' +
      'the newest commit. Or give "github-token" the token of an app that has this permission.';
    return {
      markdown: `The result was not offered: writing ${code(branch)} ${text}`,
      notice: `The result was not offered: writing ${branch} ${text}`,
    };
  },

  /** `text` is what the pull request would have said. */
  branchOnly(branch: string, compareUrl: string, text: string): Outcome {
    const cause =
      'GitHub does not let this job open a pull request. That takes "pull-requests: write", and the setting ' +
      '"Allow GitHub Actions to create and approve pull requests".';
    return {
      markdown: blocks(`${cause} **[Open it yourself](${compareUrl})**.`, folded('Its text', text)),
      notice: `${cause} The result is on the branch ${branch}: ${compareUrl}`,
    };
  },
};

/** Replaces the text of a pull request that is closed for too small a gain. */
export function obsoletePage(offer: Offer, commit: string): string {
  return `This is obsolete: at ${commit}, ${shortfall(offer)}.`;
}

function none(reason: string): Outcome {
  return { markdown: `No pull request: ${reason}.` };
}

function shortfall({ gain, minGain, unit, report }: Offer): string {
  const text = `a gain of ${counted(Math.max(gain, 0), unit)} is below the ${grouped(minGain)} of \`min-gain\``;
  if (report.goal === 'verifier' && !isForVerifier(report))
    return `no kernel has measured the verifier's work, and ${text}`;
  return unit.startsWith('estimated') ? `${text}. To time real traffic, declare a workload or give \`packets\`` : text;
}

function link({ number, html_url }: PullRequest): string {
  return `[pull request ${number}](${html_url})`;
}
