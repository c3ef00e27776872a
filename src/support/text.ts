/** One line without control, invisible or direction-changing characters. */
export function printable(text: string): string {
  return text.replace(/[\t\r\n\u2028\u2029]/g, ' ').replace(/[\p{Cc}\p{Cf}\p{Cs}]/gu, '\ufffd');
}

/** At most `limit` characters. The middle goes, since both ends of a path or a message tell more. */
export function shortened(text: string, limit: number): string {
  const characters = Array.from(text);
  if (characters.length <= limit) return text;
  const head = Math.floor(limit / 2);
  return `${characters.slice(0, head).join('')}…${characters.slice(characters.length - (limit - head - 1)).join('')}`;
}

export function grouped(value: number): string {
  return value.toLocaleString('en-US');
}

/** "1 program", "1,200 programs". */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** `part` of `whole`, which is never rounded to nothing. */
export function percentage(part: number, whole: number): string {
  const share = (100 * part) / whole;
  return share > 0 && share < 0.1 ? '0.1%' : `${(part === 0 ? 0 : share).toFixed(1)}%`;
}

/** "+12", "−3", "±0". */
export function signed(value: number): string {
  if (value === 0) return '±0';
  return `${value < 0 ? '−' : '+'}${grouped(Math.abs(value))}`;
}

/** The step from `before` to `after` as a share of `before`: "+1.5%", "−12.0%". Empty if there was nothing before. */
export function relativeChange(before: number, after: number): string {
  return before > 0 ? `${after < before ? '−' : '+'}${percentage(Math.abs(after - before), before)}` : '';
}

/** "1,200 → 1,100 slots". */
export function fromTo(before: number, after: number, noun: string): string {
  return `${grouped(before)} → ${counted(after, noun)}`;
}
