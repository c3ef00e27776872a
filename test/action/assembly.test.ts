// The page of the optimizer's steps.

import { expect, test } from '@jest/globals';

import { assemblyPage } from '../../src/summary/assembly';
import { checked, optimized, optimizeReport } from './support/reports';
import { reviewOf } from './support/reviews';

/** The rewrite file puts the step on line 7, and the report on `line`. */
function pageWith(text: string, line = 7): string {
  const gains = [{ file: 'src/f.c', line, text, cause: 'copy', slots: 1 }];
  const lines = ['# 1 f.c:7 (copy)', `@@ copy in ${text} @@`, '# f.c:7', `- ${text}`, `+ ${text}`, `move ${text}`];
  const diffs = ['untouched', text].map((group) => ({ object: 'a.o', group, lines: group === text ? lines : [] }));
  const optimize = optimizeReport([optimized({ name: text, gains })]);
  return assemblyPage(reviewOf([checked({ name: text, change: 'changed' })], { optimize, diffs }));
}

test('has the changed programs first, and each step with its source line', () => {
  expect(pageWith('x')).toMatch(/this change touches.*<details open>.*100 → 90 slots.*Other programs.*untouched/s);
  expect(pageWith('x')).toContain('<b>copy in x</b><i>f.c:7: x</i><del>- x</del><ins>+ x</ins><span>move x</span>');
  expect(assemblyPage(reviewOf([checked()]))).toBe('');
});

test('quotes no source for line numbers that an edit has outdated', () => {
  expect(pageWith('x', 8)).toContain('<i>f.c:7</i>');
});

test('keeps text as text', () => {
  const tags = (html: string): string[] => html.match(/<[^>]*>/g) ?? [];
  const page = pageWith('</pre><script>a && "b"</script>');
  expect(tags(page)).toEqual(tags(pageWith('plain')));
  expect(page).toContain('&#60;script&#62;a &#38;&#38; &#34;b&#34;');
});
