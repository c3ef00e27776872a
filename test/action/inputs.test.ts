import { describe, expect, test } from '@jest/globals';

import { type Inputs, kernelFiles, readInputs } from '../../src/workflow/inputs';
import { inputVariables, type StepInputs } from './support/runner';
import { useWorkspace } from './support/workspace';

useWorkspace();

function read(inputs: StepInputs): Inputs {
  Object.assign(process.env, inputVariables({ objects: 'a.o', ...inputs }));
  return readInputs();
}

test('only objects is required', () => {
  expect(read({ 'time-budget': '', 'output-dir': ' ' })).toMatchObject({
    patterns: ['a.o'],
    timeBudget: 60,
    kernels: [],
    outputDir: 'bpftrim-out',
    engine: '',
    deliver: 'pull-request',
    minGain: { amount: 1, isPercent: true },
  });
});

describe('objects', () => {
  test.each([
    ['a.o b/*.o', ['a.o', 'b/*.o']],
    ['a.o\r\n\r\n  b.o\tc.o\r\n', ['a.o', 'b.o', 'c.o']],
    ['\ufeffa.o', ['a.o']],
    [`"my build/*.o" 'b c'/d.o "it's.o"`, ['my build/*.o', 'b c/d.o', "it's.o"]],
    ['*.o !"old one.o"', ['*.o', '!old one.o']],
    ["# the firewall's\na.o # and no more\nb#1.o", ['a.o', 'b#1.o']],
  ])('reads %j', (objects, patterns) => {
    expect(read({ objects }).patterns).toEqual(patterns);
  });

  test.each([
    ['', 'it names no files'],
    ['# none', 'it names no files'],
    ['!a.o', 'it names no files'],
    ['"a.o\nb.o"', 'a quote (") is not closed'],
  ])('refuses %j', (objects, problem) => {
    expect(() => read({ objects })).toThrow(`Input "objects": ${problem}. Example: objects: build/*.bpf.o`);
  });
});

describe('time-budget', () => {
  test.each([
    ['0', 0],
    [' 90\n', 90],
    ['2.5', 2.5],
  ])('reads %j', (text, seconds) => {
    expect(read({ 'time-budget': text }).timeBudget).toBe(seconds);
  });

  test.each(['-1', '5m', '1,5', '1e3', '0x10', 'Infinity', '1'.repeat(30)])('refuses %j', (text) => {
    expect(() => read({ 'time-budget': text })).toThrow(/^Input "time-budget": .* Example: time-budget: 60$/);
  });
});

describe('kernels', () => {
  test('takes blanks, lines and commas as separators, and each kernel once', () => {
    expect(read({ kernels: 'host, 5.10\n6.1,host "my kernels/vmlinuz"' }).kernels).toEqual([
      'host',
      '5.10',
      '6.1',
      'my kernels/vmlinuz',
    ]);
  });

  const URL = `https://example.com/a,b.rpm?v=1#sha256=${'0'.repeat(64)}`;

  test.each([
    ['latest 6.12/arm64,oci://example.com/k:6.6', ['latest', '6.12/arm64', 'oci://example.com/k:6.6']],
    ['6.1 a.deb + b.deb 6.12.9+bpo', ['6.1', 'a.deb + b.deb', '6.12.9+bpo']],
    ['x=a.deb + c.deb, y=b.deb +\n  c.deb + d.deb', ['x=a.deb + c.deb', 'y=b.deb + c.deb + d.deb']],
    ['"a.deb + b.deb" "my a.deb" + b.deb', ['a.deb + b.deb', 'my a.deb + b.deb']],
    [`rhel=${URL} + ${URL},6.1 # pinned`, [`rhel=${URL} + ${URL}`, '6.1']],
  ])('reads %j', (text, kernels) => {
    expect(read({ kernels: text }).kernels).toEqual(kernels);
  });

  test('the files of a kernel are found behind its name, and one by one', () => {
    expect(kernelFiles('x=/k/a.deb + /k/b.deb')).toEqual(expect.arrayContaining(['/k/a.deb', '/k/b.deb']));
    expect(kernelFiles('/k/CONFIG=y/vmlinuz')).toContain('/k/CONFIG=y/vmlinuz');
  });

  test.each(['none host', '--json', 'a.deb +', '+ a.deb', 'a.deb + + b.deb'])('refuses %j', (kernels) => {
    expect(() => read({ kernels })).toThrow(/^Input "kernels": .* Example: kernels: host$/);
  });
});

test('a growth budget may have a floor, and coverage has a minimum', () => {
  const inputs = {
    'max-instructions': '4,096 +5% or +50 +20 "trace_*:+8 or +1%"',
    'max-verifier-work': '80% xdp_*:+10% or +2,000',
    'min-coverage': '90% xdp_*:100%',
  };
  expect(read(inputs).budgets).toEqual([
    ...['instructions=4,096', 'instructions=+5% or +50', 'instructions=+20', 'trace_*:instructions=+8 or +1%'],
    ...['verified-instructions=80%', 'xdp_*:verified-instructions=+10% or +2,000'],
    ...['coverage=90%', 'xdp_*:coverage=100%'],
  ]);
});

test("labels keep their blanks, and a team must be of the repository's owner", () => {
  process.env.GITHUB_REPOSITORY = 'Owner/project';
  expect(
    read({ labels: 'area/bpf, needs review\narea/bpf\n', reviewers: '@one, owner/data-plane', 'min-gain': '10,000' }),
  ).toMatchObject({
    labels: ['area/bpf', 'needs review'],
    reviewers: [
      { name: 'one', isTeam: false },
      { name: 'data-plane', isTeam: true },
    ],
    minGain: { amount: 10_000, isPercent: false },
  });
  expect(() => read({ reviewers: 'other/data-plane' })).toThrow('is not a team of Owner');
});

test.each([
  ['max-instructions', '+5% or'],
  ['max-instructions', '400 or +5%'],
  ['max-instructions', '+5% or +6%'],
  ['min-coverage', '90'],
  ['min-coverage', '+5%'],
  ['min-coverage', '101%'],
  ['max-verifier-work', '1e6'],
  ['goal', 'fame'],
  ['allow', 'everything'],
  ['max-instructions', '-5'],
  ['max-instructions', '1.000'],
  ['max-instructions', 'filter=400'],
  ['config', 'absent.yml'],
  ['gate', 'yes'],
  ['packets', 'absent.pcap'],
  ['maps', 'rules.json'],
  ['comment', 'sometimes'],
  ['deliver', 'mail'],
  ['min-gain', '100%'],
  ['min-gain', '0.5'],
  ['title', 'two\nlines'],
  ['title', 'bpf: {gain}'],
  ['labels', 'x'.repeat(51)],
  ['reviewers', 'a@example.com'],
  ['reviewers', 'a/b/c'],
  ['draft', 'yes'],
  ['sign-off', 'A <a@example.com>\nFixes: 1'],
  ['key', '--> x'],
  ['shard', '0/4'],
  ['shard', '5/4'],
  ['image', '--privileged'],
  ['container', 'lxc'],
])('%s: %j is refused with the name and an example', (input, value) => {
  expect(() => read({ [input]: value })).toThrow(new RegExp(`^Input "${input}": .* Example: ${input}: \\S`, 's'));
});
