import type { Finding, ReviewRuling, ReviewStatus } from '../../core/review.ts';
import { count } from '../../core/text.ts';
import { describeDue, dueIn } from '../../review/due.ts';
import { countsText, rulingText } from '../../review/evidence.ts';
import { findingStatus, findingText } from '../../review/record.ts';
import { stepName } from '../../review/steps.ts';
import { indented, line, type Style } from './style.ts';

export function rulingLines(style: Style, ruling: ReviewRuling, title = 'Review'): string[] {
  const colour = ruling.verdict === 'reject' ? style.red : style.green;
  return [
    `${title}: ${colour(line(rulingText(ruling)))}`,
    ...ruling.reasons.map((reason) => indented(reason, '    ').replace(/^ {4}/, '  - ')),
  ];
}

/** Every verdict so far, for an escalation. */
export function historyLines(style: Style, { review }: ReviewStatus): string[] {
  return [
    ...review.history.flatMap((ruling, index) => rulingLines(style, ruling, `Review ${index + 1}`)),
    countsText(review),
  ];
}

export function stepLines(style: Style, step: string, findings: readonly Finding[]): string[] {
  const colour = findings.length > 0 ? style.yellow : style.green;
  const own = findings.filter((finding) => finding.step === step);
  const again = findings.flatMap((finding) => (own.includes(finding) ? [] : finding.id));
  return [
    `  ${stepName(step)}: ${colour(count(findings.length, 'finding'))}${again.length > 0 ? ` (${again.join(', ')} again)` : ''}`,
    ...own.map((finding) => `    ${line(findingText(finding))}`),
  ];
}

export function findingLines(style: Style, finding: Finding, tree: string | null): string[] {
  const status = findingStatus(finding, tree);
  const colour = status === 'open' ? style.yellow : style.green;
  const reason = status === 'open' ? undefined : finding.resolution?.reason;
  return [
    `${colour(status.padEnd(9))}  ${line(findingText(finding))}`,
    ...(reason ? [indented(reason, ' '.repeat(13))] : []),
  ];
}

export function findingsText(style: Style, { findings, tree }: ReviewStatus): string {
  return (
    findings.flatMap((finding) => findingLines(style, finding, tree)).join('\n') || 'There are no findings.'
  );
}

/** For `status`. */
export function standingLines(standing: ReviewStatus): string[] {
  const { mode, review } = standing;
  const counts = review.history.length > 0 ? [`  ${countsText(review)}`] : [];
  return [line(`Review (${mode}): ${describeDue(dueIn(standing), review)}.`), ...counts];
}
