// The bot's pull request: opens it, updates it, leaves it alone or closes it.

import { type Api, isForbidden } from '../github/client';
import { COMMENT_BYTES } from '../github/comment';
import { mergeCommitOf } from '../github/pull-events';
import { loadPairs, rescues } from '../model/gains';
import type { Step } from '../stages/step';
import { offerMessage, offerPage } from '../summary/offer';
import { offerTitle } from '../summary/offer-reason';
import { obsoletePage, type Outcome, OUTCOMES } from '../summary/outcome';
import { digestOf } from '../support/digest';
import { blobId } from '../support/git';
import type { BranchEvent } from '../workflow/event';
import { repositoryUrl, runUrl } from '../workflow/urls';
import { Branch, comesAfter, type Tip, WorkflowsRefusal } from './branch';
import type { PreparedOffer } from './contents';
import { uploadToLfs } from './lfs';
import { findPullRequests, type PullRequest, putPullRequest, standingOf } from './pull-request';
import { triage } from './triage';

export interface Delivered extends Outcome {
  /** Of the pull request, if one is open. */
  url?: string;
}

export class Delivery {
  private readonly branch: Branch;

  constructor(
    private readonly step: Step,
    private readonly api: Api,
    private readonly event: BranchEvent,
    private readonly offer: PreparedOffer,
  ) {
    this.branch = new Branch(api, `bpftrim/${step.job.key}`);
  }

  async run(): Promise<Delivered> {
    const { files, gain, minGain, hasNewRescue, changedKinds } = this.offer;
    const { latest, lastMerged } = await findPullRequests(this.api, this.branch.name);
    const open = latest?.state === 'open' ? latest : undefined;
    const tip = await this.branch.tip();
    const reason = (await this.reasonFromMerge(lastMerged)) ?? (await this.reasonToWait(latest, tip));
    if (reason) {
      if (open && tip?.offered) await triage(this.api, open.number, this.step.inputs);
      return { ...reason, url: open?.html_url };
    }

    if ((gain >= minGain || hasNewRescue || changedKinds.length > 0) && files.length > 0)
      return this.propose(tip, open);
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
  private isNoBetterThan(pullRequest: PullRequest): boolean {
    const { fingerprint, cost, minCut } = this.offer;
    const its = standingOf(pullRequest);
    if (its?.fingerprint !== fingerprint) return false;
    const moreLoads = this.rescuedLoads() - its.rescuedLoads;
    return moreLoads === 0 ? its.cost - cost < minCut : moreLoads < 0;
  }

  private rescuedLoads(): number {
    return rescues(loadPairs(this.offer.report)).length;
  }

  private async push(tip: Tip | undefined, title: string): Promise<void> {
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
      message: offerMessage(this.offer, title),
      digest,
      signOff: inputs.signOff,
    };
    await this.branch.move(tip?.sha, await this.branch.commit(commit));
  }

  private async propose(tip: Tip | undefined, open: PullRequest | undefined): Promise<Delivered> {
    const { offer, api } = this;
    const { inputs, job } = this.step;
    const [head, base] = [this.branch.name, this.event.repository.default_branch];
    const comparison = await offer.compare();
    const title = offerTitle(offer, comparison, inputs.title);
    const text = offerPage(offer, comparison, { branch: head, commit: job.sha, runUrl: runUrl() }, COMMENT_BYTES);
    try {
      await this.push(tip, title);
    } catch (error) {
      if (error instanceof WorkflowsRefusal) return { ...OUTCOMES.lacksWorkflows(head), url: open?.html_url };
      throw error;
    }
    try {
      const standing = { fingerprint: offer.fingerprint, cost: offer.cost, rescuedLoads: this.rescuedLoads() };
      const pullRequest = await putPullRequest(api, { head, base, title, text, isDraft: inputs.isDraft, ...standing });
      await triage(api, pullRequest.number, inputs);
      return { ...OUTCOMES.proposed(pullRequest), url: pullRequest.html_url };
    } catch (error) {
      if (!isForbidden(error)) throw error;
      const compare = repositoryUrl(`compare/${encodeURIComponent(base)}...${head}?expand=1`);
      return OUTCOMES.branchOnly(head, compare, text);
    }
  }
}
