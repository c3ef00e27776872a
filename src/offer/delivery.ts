// The bot's pull request: opens it, updates it, leaves it alone or closes it.

import { type Api, isForbidden, lookingFirst, ONCE } from '../github/client';
import { COMMENT_BYTES } from '../github/comment';
import { mergeCommitOf } from '../github/pull-events';
import { loadPairs, rescues } from '../model/gains';
import type { Offer } from '../model/offer';
import type { Step } from '../stages/step';
import { offerMessage, offerPage, offerTitle } from '../summary/offer';
import { obsoletePage, type Outcome, OUTCOMES } from '../summary/outcome';
import { digestOf } from '../support/digest';
import { blobId } from '../support/git';
import type { BranchEvent } from '../workflow/event';
import { repositoryUrl, runUrl } from '../workflow/urls';
import { Branch, comesAfter, type Tip } from './branch';
import { uploadToLfs } from './lfs';

/** The offer's fingerprint, its cost, and how many loads it rescues, if any. */
const MARKER = /^<!-- bpftrim-offer 1 (\w+) (\d+)(?: (\d+))? -->/;

export interface Delivered extends Outcome {
  /** Of the pull request, if one is open. */
  url?: string;
}

type PullRequest = Awaited<ReturnType<Api['rest']['pulls']['list']>>['data'][number];

export class Delivery {
  private readonly branch: Branch;

  constructor(
    private readonly step: Step,
    private readonly api: Api,
    private readonly event: BranchEvent,
    private readonly offer: Offer,
  ) {
    this.branch = new Branch(api, `bpftrim/${step.job.key}`);
  }

  async run(): Promise<Delivered> {
    const { files, gain, minGain, hasNewRescue, changedKinds } = this.offer;
    const { latest, lastMerged } = await this.pullRequests();
    const open = latest?.state === 'open' ? latest : undefined;
    const tip = await this.branch.tip();
    const reason = (await this.reasonFromMerge(lastMerged)) ?? (await this.reasonToWait(latest, tip));
    if (reason) return { ...reason, url: open?.html_url };

    if ((gain >= minGain || hasNewRescue || changedKinds.length > 0) && files.length > 0) {
      await this.push(tip);
      return this.propose();
    }
    if (open) {
      const body = obsoletePage(this.offer, this.step.job.sha);
      await this.api.rest.pulls.update({ ...this.api.repo, pull_number: open.number, state: 'closed', body });
    }
    if (tip) await this.branch.move(tip.sha, undefined);
    return OUTCOMES.belowMinGain(this.offer, open);
  }

  /** A run can end, or be repeated, after its result was merged. Its own commit does not show that. */
  private async reasonFromMerge(merged: PullRequest | undefined): Promise<Outcome | undefined> {
    const { sha } = this.step.job;
    if (!merged) return undefined;
    const merge = await mergeCommitOf(this.api, merged.number);
    if (merge === sha && this.event.name === 'push') return OUTCOMES.justMerged(merged);
    const isOutdated = await comesAfter(this.api, merge, sha);
    return isOutdated ? OUTCOMES.mergedLater(merged) : undefined;
  }

  private async reasonToWait(latest: PullRequest | undefined, tip: Tip | undefined): Promise<Outcome | undefined> {
    const { sha } = this.step.job;
    const merged = latest?.merged_at ? latest : undefined;
    if (tip && !tip.offered && merged?.head.sha !== tip.sha) return OUTCOMES.takenOver(this.branch.name);
    if (latest && !merged && this.isNoBetterThan(latest)) {
      return latest.state === 'open' ? OUTCOMES.upToDate(latest) : OUTCOMES.declined(latest);
    }
    const isOvertaken = tip?.offered && (await comesAfter(this.api, tip.parent, sha));
    return isOvertaken ? OUTCOMES.overtaken() : undefined;
  }

  /** Whether it was made from the same input, and this result beats it neither in loads nor by the minimum gain. */
  private isNoBetterThan({ body }: PullRequest): boolean {
    const { fingerprint, cost, minCut } = this.offer;
    const [, madeFrom, itsCost, itsRescues = 0] = MARKER.exec(body ?? '') ?? [];
    const moreLoads = this.rescuedLoads() - Number(itsRescues);
    return madeFrom === fingerprint && (moreLoads === 0 ? Number(itsCost) - cost < minCut : moreLoads < 0);
  }

  private rescuedLoads(): number {
    return rescues(loadPairs(this.offer.report)).length;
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

  private async propose(): Promise<Delivered> {
    const { fingerprint, cost } = this.offer;
    const rescued = this.rescuedLoads();
    const { repo, rest } = this.api;
    const [head, base] = [this.branch.name, this.event.repository.default_branch];
    const text = offerPage(this.offer, { branch: head, commit: this.step.job.sha, runUrl: runUrl() }, COMMENT_BYTES);
    const content = {
      title: offerTitle(this.offer),
      body: `<!-- bpftrim-offer 1 ${fingerprint} ${cost}${rescued > 0 ? ` ${rescued}` : ''} -->\n${text}`,
    };
    try {
      const pullRequest = await lookingFirst(async () => {
        const { latest } = await this.pullRequests();
        if (latest?.state !== 'open')
          return (await rest.pulls.create({ ...repo, head, base, ...content, ...ONCE })).data;
        if (latest.body !== content.body) await rest.pulls.update({ ...repo, pull_number: latest.number, ...content });
        return latest;
      });
      return { ...OUTCOMES.proposed(pullRequest), url: pullRequest.html_url };
    } catch (error) {
      if (!isForbidden(error)) throw error;
      const compare = repositoryUrl(`compare/${encodeURIComponent(base)}...${head}?expand=1`);
      return OUTCOMES.branchOnly(head, compare, text);
    }
  }
}
