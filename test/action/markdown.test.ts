import { describe, expect, test } from '@jest/globals';

import { code, type Column, prose, shellBlock, table } from '../../src/summary/markdown';
import { html, tables } from './support/rendering';

const NAMES: Column<string>[] = [
  { title: 'Name', cell: code },
  { title: 'Next', cell: () => 'next' },
];

describe('a name in a table', () => {
  test.each(['__x_y__', 'a|b', '<b>&amp;', 'ends\\', 'core::fmt::<T>', 'größe'])('%s is shown as it is', (name) => {
    expect(tables(table(NAMES, [name], 1000))[0]?.[1]).toEqual([name, 'next']);
  });

  test.each([
    ['a`b', "a'b"],
    ['a\nb', 'a b'],
    ['a\\|b', 'a\\ |b'],
    ['a\u202eb\u001b', 'a\ufffdb\ufffd'],
    ['', ' '],
  ])('%j is shown as %j', (name, shown) => {
    expect(tables(table(NAMES, [name], 1000))[0]?.[1]).toEqual([shown, 'next']);
  });

  test('keeps both ends if it is long, and whole characters', () => {
    expect(code(`start${'😀'.repeat(500)}end`)).toBe(`\`start${'😀'.repeat(55)}…${'😀'.repeat(56)}end\``);
  });
});

test('prose keeps plain words and sets the others as code', () => {
  expect(html(prose("Map conn_table isn't resized (on 5.10), see #12 or GH-12."))).toBe(
    "<p>Map <code>conn_table</code> isn't resized (on 5.10), see <code>#12</code> or <code>GH-12.</code></p>\n",
  );
});

test('a long command is shown whole or not at all', () => {
  const command = `bpftrim apply '${'a '.repeat(600)}'`;
  expect(shellBlock([command], 2000)).toContain(command);
  expect(shellBlock([command], 1000)).not.toContain('apply');
});

describe('a table', () => {
  test('without rows is nothing', () => {
    expect(table(NAMES, [], 1000)).toBe('');
  });

  test.each([50, 200, 1000])('fits %i bytes and counts the rows that do not', (maxBytes) => {
    const markdown = table(NAMES, Array<string>(100).fill('größe'), maxBytes);
    const shown = tables(markdown)[0]?.slice(1).length ?? 0;
    expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(maxBytes);
    expect(Buffer.byteLength(markdown)).toBeGreaterThan(0.7 * maxBytes - 20);
    expect(markdown).toContain(`…and ${100 - shown} more`);
  });
});
