import { visible } from '../core/text.ts';

/** HTML or XML that is safe as it stands. Only `markup` and `trusted` make one. */
export interface Markup {
  readonly source: string;
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

/** A template in which every plain value is escaped, in an element or in a quoted attribute. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  // The template's own indentation is not content, and would show in a `<pre>`.
  const literal = (index: number): string => parts[index]?.replace(/\n */g, '\n') ?? '';
  return { source: literal(0) + values.map((value, index) => render(value) + literal(index + 1)).join('') };
}

/** For text that is part of b3ubot itself. */
export function trusted(source: string): Markup {
  return { source };
}

function render(content: Content): string {
  if (content === false || content === null || content === undefined) return '';
  if (typeof content !== 'object') {
    return visible(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  }
  return 'source' in content ? content.source : content.map(render).join('');
}
