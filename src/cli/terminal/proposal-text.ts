import { listSome } from '../../core/text.ts';
import type { Preview, ProgressEvent } from '../../session/events.ts';
import { filesText, patchText } from './diff-text.ts';
import { gateText, lossesText } from './gate-text.ts';
import { indented, line, type Style } from './style.ts';

/** One text, so that a pager keeps what is known of a proposal above its diff. */
export function proposalText(
  style: Style,
  { summary, diff, preview, since }: Extract<ProgressEvent, { kind: 'proposal' }>,
): string {
  const changes = since?.diff.patch
    ? [style.bold(`${since.title}:`), patchText(style, since.diff), '', style.bold('The whole proposal:')]
    : since && [style.yellow(`${since.title}: nothing.`)];
  return [
    ...(summary ? [style.dim(indented(summary, '  > '))] : []),
    filesText(style, diff.files),
    ...(preview ? [previewText(style, preview), ''] : []),
    ...(changes ?? []),
    patchText(style, diff),
  ].join('\n');
}

export function previewText(style: Style, preview: Preview): string {
  const { gates, untried, obstacle, testFiles, suspects, locks } = preview;
  const weakenings = gates.flatMap(({ weakened }) => weakened);
  return [
    gates.length > 0 && style.bold('Tried on a copy:'),
    ...gates.map((gate) => gateText(style, gate)),
    weakenings.length > 0 && lossesText(style, weakenings),
    untried.length > 0 && line(`Not tried yet: ${listSome(untried, 10)}${obstacle ? ` (${obstacle})` : ''}`),
    testFiles.length > 0 &&
      style.yellow(line(`It changes tests or their settings: ${listSome(testFiles, 10)}`)),
    ...suspects.map((suspect) => style.yellow(line(`Perhaps a shortcut: ${suspect}`))),
    locks && `Locks:\n${indented(locks, '  ')}`,
  ]
    .filter(Boolean)
    .join('\n');
}
