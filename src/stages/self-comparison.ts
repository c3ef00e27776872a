// Refuses the runs that would judge the base in place of the change, or compare objects with themselves.

import fs from 'node:fs';
import path from 'node:path';

import { type CheckReport, programsOf } from '../model/report';
import type { Baseline } from '../model/review';
import { pathsUpFrom } from '../support/files';
import { Checkout } from '../support/git';
import { InputError } from '../workflow/input-error';
import type { Job } from '../workflow/job';
import type { Step } from './step';

/**
 * The engine gets copies of the base's files, so it cannot tell that one of them is an input. Two builds that came out
 * alike may be links to one file of a store, as with Nix. An input is then reached through a link of its own.
 */
export function refuseOwnObjects({ objects }: Step, input: 'base-objects' | 'base-command', files: string[]): void {
  const base = files.map((file) => ({ real: fs.realpathSync(file), links: linksOn(file) }));
  const own = objects.find((file) => {
    const [real, links] = [fs.realpathSync(file), linksOn(file)];
    return base.some((other) => other.real === real && links.every((link) => other.links.includes(link)));
  });
  if (own) throw new InputError(input, `the base holds "${own}" itself, which would be compared with itself`);
}

/** Where the symbolic links lie that a path names on its way. */
function linksOn(file: string): string[] {
  return pathsUpFrom(file)
    .filter((part) => fs.lstatSync(part).isSymbolicLink())
    .map((link) => path.join(fs.realpathSync(path.dirname(link)), path.basename(link)));
}

/**
 * Under `pull_request_target`, actions/checkout takes the default branch unless it is told otherwise. Nothing tells
 * objects that were built there from those that another job made and this one put there, so both are refused.
 */
export async function refuseTargetCheckout({ event, sha }: Job, objects: string[]): Promise<void> {
  if (event.name !== 'pull_request_target') return;
  const { head, base, merged } = event.pull_request;
  // Once it is merged there, the default branch has the change, though after a squash no parent shows that.
  const withChange = merged && base.ref === event.repository.default_branch ? [head.sha, sha] : [head.sha];
  for (const folder of new Set(objects.map((file) => path.dirname(file)))) {
    // A link, such as bazel-bin, may lead out of the checkout that it was built from.
    const checkout = await Checkout.find(pathsUpFrom(folder));
    if (!checkout || ![sha, base.sha].includes(checkout.head)) continue;
    if (withChange.includes(checkout.head) || (await checkout.parents()).includes(head.sha)) continue;
    throw new InputError(
      'objects',
      `they lie in a checkout of ${checkout.head}, which is the base and not the proposed change. Give ` +
        'actions/checkout "ref: ${{ github.event.pull_request.head.sha }}", or, if another job builds the change, ' +
        'download its objects to a folder outside the checkout, such as "${{ runner.temp }}"',
    );
  }
}

/**
 * Under other events the base is checked out only on purpose, and objects from another job may lie in that checkout.
 * So it counts against them only if they are just those of the base.
 */
export async function refuseBaseAsHead(
  { objects }: Step,
  baseline: Baseline | undefined,
  report: CheckReport,
): Promise<void> {
  if (!baseline?.commit || !report.base || baseline.source === 'objects') return;
  if (report.base.removed.length > 0 || programsOf(report.objects).some(({ change }) => change !== 'unchanged')) return;
  const head = (await Checkout.find([path.dirname(objects[0] ?? '.')]))?.head;
  if (head === baseline.commit) {
    throw new InputError(
      'objects',
      `they lie in a checkout of ${head}, which is the base and not the proposed change, so the base would be ` +
        'compared with itself. Check out the change, or keep its objects outside that checkout',
    );
  }
}
