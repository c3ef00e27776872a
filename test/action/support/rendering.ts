// Markdown as a reader gets it, through an independent parser.

import MarkdownIt from 'markdown-it';

const renderer = new MarkdownIt({ html: true, linkify: true });

export function html(markdown: string): string {
  return renderer.render(markdown);
}

/** The text of each cell, by table and row. */
export function tables(markdown: string): string[][][] {
  const inner = (text: string, tag: string): string[] =>
    [...text.matchAll(new RegExp(`<${tag}(?: [^>]*)?>(.*?)</${tag}>`, 'gs'))].map(([, content = '']) => content);
  return inner(html(markdown), 'table').map((table) =>
    inner(table, 'tr').map((row) =>
      inner(row, 't[hd]').map((cell) =>
        renderer.utils.unescapeAll(cell.replace(/<.*?>/g, '').replaceAll('\\', '\\\\')),
      ),
    ),
  );
}

/** The elements on the page, in order. */
export function elements(markdown: string): string[] {
  return [...html(markdown).matchAll(/<(\w+)/g)].map(([, name = '']) => name);
}

/** The page without its code, which is where GitHub looks for mentions and references. */
export function outsideCode(markdown: string): string {
  return html(markdown).replace(/<code[ >].*?<\/code>/gs, '');
}
