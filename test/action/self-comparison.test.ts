import { expect, test } from '@jest/globals';

import { refuseTargetCheckout } from '../../src/stages/self-comparison';
import { Repository } from './support/github/repository';
import { useWorkspace } from './support/workspace';

useWorkspace();

test("under pull_request_target, the default branch's checkout has the change only once it was merged there", async () => {
  const checkout = new Repository(process.cwd());
  checkout.git('init', '--initial-branch=main');
  checkout.git('commit', '--allow-empty', '--message=Squashed');
  const judge = (merged: boolean, ref: string): Promise<void> => {
    const pull = { number: 1, head: { sha: 'a'.repeat(40) }, base: { sha: 'b'.repeat(40), ref }, merged, labels: [] };
    const repository = { default_branch: 'main', clone_url: '' };
    const event = { name: 'pull_request_target', repository, pull_request: pull } as const;
    const job = { event, sha: checkout.git('rev-parse', 'HEAD'), key: 'k', label: '', matrix: [] };
    return refuseTargetCheckout(job, ['a.o']);
  };
  await expect(judge(true, 'main')).resolves.toBeUndefined();
  await expect(judge(false, 'main')).rejects.toThrow('is the base');
  await expect(judge(true, 'stable')).rejects.toThrow('is the base');
});
