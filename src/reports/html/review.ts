import type { ReviewRuling } from '../../core/review.ts';
import { placeOf } from '../../core/wording.ts';
import type { FindingEvidence } from '../../review/evidence.ts';
import { reviewSummary, sourceOf } from '../../review/evidence.ts';
import type { Evidence } from '../../units/evidence/evidence.ts';
import { type Content, type Markup, markup } from '../markup.ts';
import { someOf } from './gate.ts';

const STATUS_TONES: Record<FindingEvidence['status'], string> = {
  open: 'needs_person',
  dismissed: 'work',
  fixed: 'green',
};

export function reviewSection({ review }: Evidence): Content {
  if (!review) return false;
  const items = [...review.history.map(rulingItem), ...review.findings.map(findingItem)];
  return [reviewSummary(review).map((text) => markup`<p>${text}</p>`), items.length > 0 && someOf(items)];
}

export function toneOfRuling({ verdict, failed }: ReviewRuling): string {
  if (verdict === 'reject') return failed ? 'error' : 'needs_person';
  return verdict === 'override' ? 'work' : 'green';
}

function rulingItem(ruling: ReviewRuling): Markup {
  const { verdict, reasons } = ruling;
  return markup`<li><span class="badge ${toneOfRuling(ruling)}">${verdict}</span>
    <span class="quiet">${sourceOf(ruling)}</span>
    ${reasons.map((reason) => markup`<p>${reason}</p>`)}</li>`;
}

function findingItem(finding: FindingEvidence): Markup {
  const { id, step, status, summary, reason } = finding;
  const place = placeOf(finding);
  return markup`<li><span class="badge ${STATUS_TONES[status]}">${status}</span> <b>${id}</b>
    <span class="quiet">${step}</span> ${place && markup`<code class="name">${place}</code>`}
    <p>${summary}</p>${reason && markup`<p class="quiet">${reason}</p>`}</li>`;
}
