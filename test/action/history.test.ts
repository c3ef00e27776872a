import { expect, test } from '@jest/globals';

import type { HistoryPoint } from '../../src/model/history';
import { historySection } from '../../src/summary/history';
import { tables } from './support/rendering';

function point(digit: string, slots: number, peak: number, release = '5.10.1', name = '5.10'): HistoryPoint {
  const kernels = [
    { name: '6.12', release: '6.12.1', work: 9, peak: 9, costliest: 'other', refused: 0 },
    { name, release, work: 2 * peak, peak, costliest: 'filter', refused: 0 },
  ];
  return { commit: digit.repeat(40), engine: '1.0.0', slots, kernels };
}

function lines(markdown: string): string[] {
  return markdown.match(/(?<=^ {2}line ).*/gm) ?? [];
}

test('charts size, work and headroom on the tightest kernel', () => {
  const section = historySection([point('a', 10, 100_000), point('b', 12, 250_001), point('c', 11, 1_000_001)]);
  expect(lines(section)).toEqual(['[10, 12, 11]', '[200000, 500002, 2000002]', '[90, 74.9, 0]']);
  expect(section).toContain('**Headroom** on `5.10`');
});

test('marks another release of the kernel, and gives no change across it', () => {
  const section = historySection([point('a', 10, 100), point('b', 12, 200, '5.10.2'), point('c', 12, 300, '5.10.2')]);
  expect(section.match(/"bbbbbbb\*"/g)).toHaveLength(2);
  const work = tables(section)[0]?.map((row) => row[2]?.replace(/\s/, ' '));
  expect(work).toEqual(['Verifier work', '600 (+200)', '400', '200']);
});

test('without a kernel it charts the size alone', () => {
  expect(lines(historySection([point('a', 1, 1), point('b', 2, 1)].map((each) => ({ ...each, kernels: [] }))))).toEqual(
    ['[1, 2]'],
  );
});

test("a kernel's name stays out of the charts", () => {
  const name = '"]\n```\n@someone';
  const charts = historySection([point('a', 1, 99, '1', name), point('b', 1, 99, '1', name)]).match(
    /^```mermaid.*?^```$/gms,
  );
  expect(charts).toHaveLength(3);
  expect(charts?.join()).not.toContain('someone');
});
