// The bot's pull request, as the tests of it see it.

import { execFileSync } from 'node:child_process';
import path from 'node:path';

import { ENGINE } from './files';
import type { PullRequest } from './github/rest';
import type { Project } from './project';
import { html } from './rendering';

export function botPull({ github }: Project): PullRequest {
  const pull = github.pulls.filter(({ branch }) => branch.startsWith('bpftrim/')).pop();
  if (!pull) throw new Error('the bot has opened no pull request');
  return pull;
}

export function botBranches({ origin }: Project): string[] {
  return origin.git('for-each-ref', '--format=%(refname:short)', 'refs/heads/bpftrim').split('\n').filter(Boolean);
}

export function offeredFiles(project: Project): string[] {
  return project.origin.git('diff', '--name-only', 'main', ...botBranches(project)).split('\n');
}

/** Runs the commands of the pull request's text in the checkout, and returns what they print. */
export function followInstructions(project: Project): string {
  const commands = [...botPull(project).body.matchAll(/^```sh\n(.*?)^```/gms)].map(([, lines]) => lines).reverse();
  const env = { PATH: `${path.dirname(ENGINE)}:${process.env.PATH ?? ''}` };
  execFileSync('git', ['remote', 'add', 'origin', project.origin.folder]);
  return execFileSync('bash', ['-ec', commands.join('')], { env, stdio: 'pipe' }).toString();
}

/** The assumptions in what `verify` and `apply` print. */
export function printedAssumptions(output: string): string[] {
  const lists = output.match(/(?<=^Assumed:\n)(?: {2}.+\n)+/gm) ?? [];
  return [...new Set(lists.flatMap((list) => list.match(/(?<=^ {2}).+/gm) ?? []))];
}

/** Those of them that the pull request lacks. Throws if nothing was printed. */
export function unlistedAssumptions(project: Project, output: string): string[] {
  const [printed, listed] = [printedAssumptions(output), assumptionsIn(botPull(project).body)];
  if (printed.length === 0) throw new Error('the engine has printed no assumptions');
  return printed.filter((sentence) => !listed.some((item) => item.endsWith(sentence)));
}

/** The assumptions in a pull request's text, as a reader gets them. */
export function assumptionsIn(body: string): string[] {
  const [, section = ''] = /What the proofs assume<\/h3>(.*?)<\/ul>/s.exec(html(body)) ?? [];
  return [...section.matchAll(/<li>(.*?)<\/li>/g)].map(([, item = '']) => item.replace(/<.*?>/g, ''));
}
