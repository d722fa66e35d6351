import { visible } from '../core/text.ts';

/** Text that stays text in a line or a table cell: no markup, image, link or mention. */
export function plain(text: string): string {
  return flat(text)
    .replace(/[\\`*[\]<>|~&$#]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/(?<!\w)@(?=\w)/g, '@&#8203;')
    .replace(/^(\d*)([-+.)=])(?=[-= ]|$)/, '$1\\$2');
}

export function code(text: string): string {
  const ticks = ticksAround(text, 1);
  const padding = ticks.length > 1 ? ' ' : '';
  return text.trim() === '' ? '' : ticks + padding + flat(text) + padding + ticks;
}

export function fenced(text: string, language = 'text'): string {
  const ticks = ticksAround(text, 3);
  return `${ticks}${language}\n${visible(text).trimEnd()}\n${ticks}`;
}

/** `summary` is b3ubot's own wording. */
export function folded(summary: string, blocks: readonly string[]): string {
  return [`<details><summary>${summary}</summary>`, ...blocks, '</details>'].join('\n\n');
}

/** The cells are Markdown already, made with `plain`. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** A list that says how much it leaves out. */
export function bullets(items: readonly string[], most = 30): string {
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most), ...rest].map((item) => `- ${item}`).join('\n');
}

function flat(text: string): string {
  return visible(text).replace(/\s+/g, ' ').trim();
}

function ticksAround(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
