import { setTimeout as sleep } from 'node:timers/promises';

import * as core from '@actions/core';
import { getOctokit } from '@actions/github';
import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import * as v from 'valibot';

import { isEnterpriseServer } from '../workflow/server';

export const BOT_LOGIN = 'github-actions[bot]';
const RETRIES = 2;
/** A spent hourly quota is not worth a runner's wait. */
const MAX_WAIT_SECONDS = 90;

export type Api = ReturnType<typeof getOctokit> & { repo: { owner: string; repo: string } };

/** For a write that `lookingFirst` repeats, and that the client therefore must not. */
export const ONCE = { request: { retries: 0 } };

/** A client for this job's repository, or nothing without a token or outside GitHub. */
export function connect(token: string): Api | undefined {
  const [owner, repo] = process.env.GITHUB_REPOSITORY?.split('/') ?? [];
  const baseUrl = process.env.GITHUB_API_URL;
  if (!token || !baseUrl || !owner || !repo) return undefined;
  core.setSecret(token);

  const waits = (seconds: number, _request: unknown, _client: unknown, retries: number): boolean => {
    const isWorthIt = seconds <= MAX_WAIT_SECONDS && retries < RETRIES;
    if (isWorthIt) core.info(`GitHub limits the rate of requests. Waiting ${seconds} s.`);
    return isWorthIt;
  };
  const options = {
    baseUrl,
    retry: { retries: RETRIES },
    throttle: { onRateLimit: waits, onSecondaryRateLimit: waits },
  };
  const client = getOctokit(token, options, retry, throttling);
  client.hook.before('request', ({ headers }) => {
    headers['x-github-api-version'] = apiVersion();
  });
  return Object.assign(client, { repo: { owner, repo } });
}

/** GitHub retires a version two years after the next, and an Enterprise Server before 3.21 has only the first. */
function apiVersion(): string {
  return isEnterpriseServer() ? '2022-11-28' : '2026-03-10';
}

const requestError = v.object({ status: v.number(), message: v.string(), request: v.object({ method: v.string() }) });

/** The HTTP status behind an error, or 0. A broken connection counts as 500. */
function statusOf(error: unknown): number {
  return v.is(requestError, error) ? error.status : 0;
}

/** Whether the token lacks a permission, which no retry changes. */
export function isForbidden(error: unknown): boolean {
  return v.is(requestError, error) && error.status === 403 && !/rate limit/i.test(error.message);
}

/** Whether GitHub has understood the request and will not do it, for a reason that matches. */
export function isRefused(error: unknown, reason = /^/): boolean {
  return v.is(requestError, error) && (error.status === 422 || isForbidden(error)) && reason.test(error.message);
}

/** The reply, or nothing for a 404. */
export async function ifFound<Reply>(request: Promise<Reply>): Promise<Reply | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw error;
  }
}

/** The reply, or nothing if the token lacks the permission. */
export async function ifAllowed<Reply>(request: Promise<Reply>): Promise<Reply | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isForbidden(error)) return undefined;
    throw error;
  }
}

/**
 * A write whose reply is lost may have landed, so it cannot simply be sent again. This repeats all of `attempt`, which
 * must look at what is there before it writes. It also does so where another writer came between the two.
 */
export async function lookingFirst<Result>(attempt: (isRepeat: boolean) => Promise<Result>): Promise<Result> {
  for (let repeats = 0; ; repeats++) {
    try {
      return await attempt(repeats > 0);
    } catch (error) {
      if (repeats === RETRIES || !v.is(requestError, error) || error.request.method === 'GET') throw error;
      if (error.status < 500 && ![404, 429].includes(error.status) && !error.message.includes('already exists'))
        throw error;
      await sleep(1000 * 2 ** repeats);
    }
  }
}

/** The login behind an app's or a person's token. REST tells only the latter. */
export async function tokenOwner(api: Api): Promise<string> {
  try {
    return (await api.graphql<{ viewer: { login: string } }>('query { viewer { login } }')).viewer.login;
  } catch (error) {
    if (statusOf(error) >= 500) throw error;
    return BOT_LOGIN;
  }
}
