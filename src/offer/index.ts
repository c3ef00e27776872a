// The bot's pull request: opens it, updates it, leaves it alone or closes it.

import * as core from '@actions/core';

import { type Api, isForbidden, lookingFirst, ONCE } from '../github/client';
import { COMMENT_BYTES } from '../github/comment';
import { messageOf } from '../errors';
import { DEFAULTS } from '../inputs';
import { type BranchEvent, repositoryUrl, runUrl } from '../job';
import { orWarn } from '../log';
import type { Search } from '../search';
import type { Step } from '../step';
import { blocks, code, folded } from '../summary/markdown';
import { offerMessage, offerPage, offerTitle } from '../summary/offer';
import { counted, digestOf, grouped } from '../text';
import { Branch, comesAfter, type Tip } from './branch';
import { blobId, type Offer, prepareOffer } from './contents';
import { uploadToLfs } from './lfs';

const MARKER = /^<!-- bpftrim-offer 1 (\w+) (\d+) -->/;
const PERMISSIONS = '"contents: write" and "pull-requests: write"';

export interface Outcome {
  /** For the job summary. */
  markdown: string;
  /** Of the pull request, if one is open. */
  url?: string;
}

type PullRequest = Awaited<ReturnType<Api['rest']['pulls']['list']>>['data'][number];

/** Does nothing off the default branch. What goes wrong here never fails the step. */
export async function offerResult(step: Step, event: BranchEvent, search: Search): Promise<Outcome | undefined> {
  const { api, checkout, inputs, job } = step;
  const isDefaultBranch = process.env.GITHUB_REF === `refs/heads/${event.repository.default_branch}`;
  if (!api || !isDefaultBranch || inputs.deliver === 'artifact' || search.report.interrupted) return undefined;
  if (mayShareFiles(step)) {
    const text =
      'No pull request: the cells of a matrix would replace one rewrite file in turn. Name a value of the matrix in ' +
      '"output-dir", or give "key" to the one cell that is to offer. "deliver: artifact" asks for none.';
    core.notice(text);
    return { markdown: text };
  }
  return orWarn('The pull request was not brought up to date', async () => {
    if (checkout?.head !== job.sha) throw new Error('the workspace is no git checkout of the pushed commit');
    try {
      return await new Delivery(step, api, event, await prepareOffer(step, checkout, search)).run();
    } catch (error) {
      if (!isForbidden(error)) throw error;
      const text = `No pull request: the job needs ${PERMISSIONS} for one. "deliver: artifact" asks for none.`;
      core.notice(`${text} GitHub says: ${messageOf(error)}`);
      return { markdown: text };
    }
  });
}

/** A cell cannot see the inputs of the others. It takes a folder that is named after it, or a key, to be its own. */
function mayShareFiles({ inputs: { key, outputDir }, job: { matrix } }: Step): boolean {
  const hasOwnFolder =
    outputDir !== DEFAULTS['output-dir'] && matrix.some((value) => value && outputDir.includes(value));
  return matrix.length > 0 && !hasOwnFolder && !key;
}

class Delivery {
  private readonly branch: Branch;

  constructor(
    private readonly step: Step,
    private readonly api: Api,
    private readonly event: BranchEvent,
    private readonly offer: Offer,
  ) {
    this.branch = new Branch(api, `bpftrim/${step.job.key}`);
  }

  async run(): Promise<Outcome> {
    const { files, gain, minGain, changedKinds } = this.offer;
    const { latest, lastMerged } = await this.pullRequests();
    const open = latest?.state === 'open' ? latest : undefined;
    const tip = await this.branch.tip();
    const reason = (await this.reasonFromMerge(lastMerged)) || (await this.reasonToWait(latest, tip));
    if (reason) return { markdown: reason, url: open?.html_url };

    if ((gain >= minGain || changedKinds.length > 0) && files.length > 0) {
      await this.push(tip);
      return this.propose();
    }
    const shortfall = `a gain of ${counted(Math.max(gain, 0), 'slot')} is below the ${grouped(minGain)} of \`min-gain\``;
    if (open) {
      const body = `This is obsolete: at ${this.step.job.sha}, ${shortfall}.`;
      await this.api.rest.pulls.update({ ...this.api.repo, pull_number: open.number, state: 'closed', body });
    }
    if (tip) await this.branch.move(tip.sha, undefined);
    return { markdown: `${open ? `Closed ${link(open)}` : 'No pull request'}: ${shortfall}.` };
  }

  /** A run can end, or be repeated, after its result was merged. Its own commit does not show that. */
  private async reasonFromMerge(merged: PullRequest | undefined): Promise<string> {
    const { sha } = this.step.job;
    if (!merged) return '';
    if (merged.merge_commit_sha === sha && this.event.name === 'push') {
      return `No pull request: this push merges ${link(merged)}.`;
    }
    const isOutdated = await comesAfter(this.api, merged.merge_commit_sha, sha);
    return isOutdated ? `No pull request: ${link(merged)} was merged after this commit.` : '';
  }

  private async reasonToWait(latest: PullRequest | undefined, tip: Tip | undefined): Promise<string> {
    const { sha } = this.step.job;
    const merged = latest?.merged_at ? latest : undefined;
    if (tip && !tip.offered && merged?.head.sha !== tip.sha) {
      const text = "has a person's commit, so bpftrim leaves it alone. Merge or delete it to get updates again.";
      core.notice(`The branch ${this.branch.name} ${text}`);
      return `The branch ${code(this.branch.name)} ${text}`;
    }
    if (latest && !merged && this.isNoBetterThan(latest)) {
      return latest.state === 'open'
        ? `Up to date: ${link(latest)}.`
        : `No pull request: ${link(latest)} was declined.`;
    }
    const isOvertaken = tip?.offered && (await comesAfter(this.api, tip.parent, sha));
    return isOvertaken ? 'The pull request is left to the run of a later commit.' : '';
  }

  /** Whether it was made from the same input, and this result does not beat it by the minimum gain. */
  private isNoBetterThan({ body }: PullRequest): boolean {
    const { fingerprint, report, minGain } = this.offer;
    const [, madeFrom, slots] = MARKER.exec(body ?? '') ?? [];
    return madeFrom === fingerprint && Number(slots) - report.totals.slots_after < minGain;
  }

  /** Of the branch. `latest` is the open one, else the newest. */
  private async pullRequests(): Promise<{ latest?: PullRequest; lastMerged?: PullRequest }> {
    const head = `${this.api.repo.owner}:${this.branch.name}`;
    const { data } = await this.api.rest.pulls.list({ ...this.api.repo, head, state: 'all', per_page: 100 });
    return {
      latest: data.find(({ state }) => state === 'open') ?? data[0],
      lastMerged: data.find(({ merged_at }) => merged_at),
    };
  }

  private async push(tip: Tip | undefined): Promise<void> {
    const { files, removed, fingerprint } = this.offer;
    const { inputs, job } = this.step;
    const digest = digestOf(
      fingerprint,
      files.map(({ path, blob }) => [path, blobId(blob)]),
    );
    if (tip?.offered === digest) return;
    for (const { large } of files) if (large) await uploadToLfs(this.event.repository.clone_url, inputs.token, large);
    const commit = {
      parent: job.sha,
      files,
      removed,
      message: offerMessage(this.offer),
      digest,
      signOff: inputs.signOff,
    };
    await this.branch.move(tip?.sha, await this.branch.commit(commit));
  }

  private async propose(): Promise<Outcome> {
    const { fingerprint, report } = this.offer;
    const { repo, rest } = this.api;
    const [head, base] = [this.branch.name, this.event.repository.default_branch];
    const text = offerPage(this.offer, { branch: head, commit: this.step.job.sha, runUrl: runUrl() }, COMMENT_BYTES);
    const content = {
      title: offerTitle(this.offer),
      body: `<!-- bpftrim-offer 1 ${fingerprint} ${report.totals.slots_after} -->\n${text}`,
    };
    try {
      const pullRequest = await lookingFirst(async () => {
        const { latest } = await this.pullRequests();
        if (latest?.state !== 'open')
          return (await rest.pulls.create({ ...repo, head, base, ...content, ...ONCE })).data;
        if (latest.body !== content.body) await rest.pulls.update({ ...repo, pull_number: latest.number, ...content });
        return latest;
      });
      return { markdown: `The result is in ${link(pullRequest)}.`, url: pullRequest.html_url };
    } catch (error) {
      if (!isForbidden(error)) throw error;
      const compare = repositoryUrl(`compare/${encodeURIComponent(base)}...${head}?expand=1`);
      const cause =
        'GitHub does not let this job open a pull request. That takes "pull-requests: write", and the setting ' +
        '"Allow GitHub Actions to create and approve pull requests".';
      core.notice(`${cause} The result is on the branch ${head}: ${compare}`);
      return { markdown: blocks(`${cause} **[Open it yourself](${compare})**.`, folded('Its text', text)) };
    }
  }
}

function link({ number, html_url }: { number: number; html_url: string }): string {
  return `[pull request ${number}](${html_url})`;
}
