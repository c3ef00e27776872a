// The labels and reviewers of the bot's pull request.
//
// Each is given once. The pull request's events tell which it has ever had, so one that a person took away stays away,
// and one that is new in the workflow, or that an earlier run could not give, is still added.

import { type Api, isRefused } from '../github/client';
import { eventsOf } from '../github/pull-events';
import { orWarn } from '../support/log';
import type { Inputs, Reviewer } from '../workflow/inputs';

/** The pull request stands without them, so a failure only warns. */
export async function triage(api: Api, pullRequest: number, { labels, reviewers }: Inputs): Promise<void> {
  if (labels.length + reviewers.length === 0) return;
  const events = await orWarn('The pull request got no labels or reviewers', () => eventsOf(api, pullRequest));
  if (!events) return;
  const isAmong = (name: string, names: (string | undefined)[]): boolean =>
    names.some((each) => each?.toLowerCase() === name.toLowerCase());

  const hadLabels = events.map(({ label }) => label?.name);
  const newLabels = labels.filter((name) => !isAmong(name, hadLabels));
  if (newLabels.length > 0) {
    await orWarn('The pull request did not get its "labels"', () =>
      api.rest.issues.addLabels({ ...api.repo, issue_number: pullRequest, labels: newLabels }),
    );
  }

  const hadUsers = events.map(({ requested_reviewer: user }) => user?.login);
  const hadTeams = events.map(({ requested_team: team }) => team?.slug);
  const newReviewers = reviewers.filter(({ name, isTeam }) => !isAmong(name, isTeam ? hadTeams : hadUsers));
  if (newReviewers.length > 0) await requestReviews(api, pullRequest, newReviewers);
}

/** GitHub refuses all for the sake of one, and does not say which. They are then asked one by one. */
async function requestReviews(api: Api, pullRequest: number, reviewers: Reviewer[]): Promise<void> {
  const namesOf = (teams: boolean): string[] =>
    reviewers.filter(({ isTeam }) => isTeam === teams).map(({ name }) => name);
  const [users, teams] = [namesOf(false), namesOf(true)];
  const who = [...users, ...teams.map((slug) => `the team ${slug}`)].join(', ');
  const hint = teams.length > 0 ? ` (a team takes a "github-token" that may read the organization's members)` : '';
  await orWarn(`No review was requested from ${who}${hint}`, async () => {
    try {
      const request = { ...api.repo, pull_number: pullRequest, reviewers: users, team_reviewers: teams };
      await api.rest.pulls.requestReviewers(request);
    } catch (error) {
      if (reviewers.length === 1 || !isRefused(error)) throw error;
      for (const reviewer of reviewers) await requestReviews(api, pullRequest, [reviewer]);
    }
  });
}
