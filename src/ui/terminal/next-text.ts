import { visible } from '../../model/visible.ts';
import type { Next } from '../../workflow/next.ts';
import { nextLine } from './endings.ts';
import { indented, line, type Style } from './style.ts';

export function nextText(style: Style, { step, text, details, handler, next }: Next): string {
  return [
    `${style.bold('Step:')} ${step}`,
    visible(text),
    ...details.map((detail) => indented(detail, '  | ')),
    handler && `${style.bold('Handler:')} ${line(handler)}`,
    nextLine(style, next),
  ]
    .filter(Boolean)
    .join('\n');
}
