import type { ReviewRuling } from '../../core/review.ts';
import { formatPlace, narrativeWord, reasonText, WEAKENING_WORDS } from '../../core/wording.ts';
import type { FindingEvidence } from '../../review/evidence.ts';
import { reviewSummary, rulingSource } from '../../review/evidence.ts';
import type { Evidence, TestChange } from '../../units/evidence/evidence.ts';
import { costText } from '../../units/evidence/wording.ts';
import type { Markup } from '../markup.ts';
import { type Content, markup } from '../markup.ts';
import { fileDiffs } from './diff.ts';
import { cappedList } from './gates.ts';

const STANDING_TONES: Record<TestChange['standing'], string> = {
  open: 'needs_person',
  accepted: 'work',
  restored: 'green',
};

/** The tests that stopped holding, beside every edit to the test side. */
export function testChanges({ test_changes, files }: Evidence): Content {
  const blamed = new Set(test_changes.flatMap(({ edits }) => edits));
  const edited = files.filter(({ path, test_side }) => test_side || blamed.has(path));
  const items = test_changes.map(
    ({ id, cause, message, standing, reason }) =>
      markup`<li><span class="badge ${STANDING_TONES[standing]}">${standing}</span>
      <code class="name">${id}</code> ${WEAKENING_WORDS[cause]}${message && markup`<p class="quiet">${message}</p>`}${reason && markup`<p>${reasonText(reason)}</p>`}</li>`,
  );
  if (items.length + edited.length === 0) return false;
  return [items.length > 0 && cappedList(items), edited.length > 0 && fileDiffs(edited, 'open if short')];
}

export function narrativeGates({ narrative }: Evidence): Content {
  const items = narrative.map(
    ({ id, text, holds }) =>
      markup`<li><label><input type="checkbox"${holds === true && markup` checked`}> <b>${id}</b> ${text} <span class="quiet">(${narrativeWord({ holds })})</span></label></li>`,
  );
  return (
    items.length > 0 &&
    markup`<p class="quiet">No machine runs these narrative gates. A person judges them.</p><ul class="list">${items}</ul>`
  );
}

export function plan({ plan }: Evidence): Content {
  const answers = plan?.answers.map(({ id, question, answer }) => `${id}  ${question}\n→ ${answer}`);
  const parts = Object.entries({
    Delivers: plan?.delivers,
    Locks: plan?.locks,
    Questions: answers?.join('\n'),
    Acceptance: plan?.acceptance,
  }).flatMap(([name, text]) => (text ? markup`<dt>${name}</dt><dd>${text}</dd>` : []));
  return parts.length > 0 && markup`<dl class="plan">${parts}</dl>`;
}

export function cost(evidence: Evidence): Content {
  const figure = (amount: number | undefined): string => amount?.toLocaleString('en-US') ?? '–';
  const rows = evidence.calls.map(
    ({ id, scenario, usage: { input_tokens, output_tokens, usd } }) =>
      markup`<tr><th title="${id}">${scenario ?? id}</th><td>${figure(input_tokens)}</td><td>${figure(output_tokens)}</td><td>${usd?.toFixed(3) ?? '–'}</td></tr>`,
  );
  return (
    rows.length > 0 &&
    markup`<p>${costText(evidence)}.</p>
      <table class="cost"><tr><th>Call</th><th>Tokens in</th><th>Tokens out</th><th>USD</th></tr>${rows}</table>`
  );
}

const STATUS_TONES: Record<FindingEvidence['status'], string> = {
  open: 'needs_person',
  dismissed: 'work',
  fixed: 'green',
};

export function reviewSection({ review }: Evidence): Content {
  if (!review) return false;
  const items = [...review.history.map(rulingItem), ...review.findings.map(findingItem)];
  return [reviewSummary(review).map((text) => markup`<p>${text}</p>`), items.length > 0 && cappedList(items)];
}

export function rulingTone({ verdict, failed }: ReviewRuling): string {
  if (verdict === 'reject') return failed ? 'error' : 'needs_person';
  return verdict === 'override' ? 'work' : 'green';
}

function rulingItem(ruling: ReviewRuling): Markup {
  const { verdict, reasons } = ruling;
  return markup`<li><span class="badge ${rulingTone(ruling)}">${verdict}</span>
    <span class="quiet">${rulingSource(ruling)}</span>
    ${reasons.map((reason) => markup`<p>${reason}</p>`)}</li>`;
}

function findingItem(finding: FindingEvidence): Markup {
  const { id, step, status, summary, reason } = finding;
  const place = formatPlace(finding);
  return markup`<li><span class="badge ${STATUS_TONES[status]}">${status}</span> <b>${id}</b>
    <span class="quiet">${step}</span> ${place && markup`<code class="name">${place}</code>`}
    <p>${summary}</p>${reason && markup`<p class="quiet">${reason}</p>`}</li>`;
}
