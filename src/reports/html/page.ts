import { STATES } from '../../core/states.ts';
import { count } from '../../core/text.ts';
import { sandboxText, shortHash } from '../../core/wording.ts';
import type { Evidence } from '../../units/evidence/evidence.ts';
import { changeSize } from '../../units/evidence/file-change.ts';
import {
  attentionText,
  evidenceSummary,
  evidenceTitle,
  outcomeWord,
  usageText,
} from '../../units/evidence/wording.ts';
import { type Content, type Markup, markup, trusted } from '../markup.ts';
import { fileDiffs } from './diff.ts';
import { gateGraph } from './gates.ts';
import { cost, narrativeGates, plan, reviewSection, testChanges } from './sections.ts';
import { STYLE } from './style.ts';
import { timeline } from './timeline.ts';

/** The browser itself then refuses any script or request, whatever the page holds. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/** One file with no script, which can be attached to anything and opened anywhere. */
export function htmlReport(evidence: Evidence): string {
  const { files } = evidence;
  const sections = Object.entries({
    'Test changes': testChanges(evidence),
    'To judge': narrativeGates(evidence),
    Gates: gateGraph(evidence),
    Review: reviewSection(evidence),
    Timeline: timeline(evidence),
    'Full diff': files.length > 0 && fileDiffs(files, 'folded'),
    Plan: plan(evidence),
    Cost: cost(evidence),
  }).filter(([, content]) => content);
  const body = markup`${pageHeader(evidence)}
<nav>${sections.map(([title]) => markup`<a href="#${anchor(title)}">${title}</a>`)}</nav>
<main>${sections.map(([title, content]) => section(title, content))}</main>`;
  return htmlPage(`${outcomeWord(evidence)} · ${evidenceTitle(evidence)}`, body);
}

/** `style` is b3ubot's own. */
export function htmlPage(title: string, body: Markup, style = ''): string {
  return markup`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <link rel="icon" href="data:,">
    <title>${title}</title>
    <style>${trusted(STYLE + style)}</style>
    </head>
    <body>
${body}
    <footer>Written by b3ubot from its records. Times are in UTC.</footer>
    </body>
    </html>
    `.source;
}

function anchor(title: string): string {
  return title.toLowerCase().replace(' ', '-');
}

export function section(title: string, content: Content): Markup {
  return markup`<section id="${anchor(title)}"><h2>${title}</h2>${content}</section>`;
}

function pageHeader(evidence: Evidence): Markup {
  const { step, outcome, base, tree, files, calls } = evidence;
  const fact = (name: string, value: Content): Content =>
    value && markup`<div><dt>${name}</dt><dd>${value}</dd></div>`;
  return markup`<header>
    <p class="eyebrow">b3ubot report${step && markup` · ${step}`}</p>
    <h1>${evidenceTitle(evidence)}</h1>
    <p class="banner ${outcome ?? 'idle'}"><strong>${outcomeWord(evidence)}</strong> <span>${[evidenceSummary(evidence), attentionText(evidence)].filter(Boolean).join(' ')}</span></p>
    ${stateTrack(evidence)}
    <dl class="facts">${[
      fact('Base', base?.label),
      fact('Judged git tree', tree && markup`<code title="${tree}">${shortHash(tree)}</code>`),
      fact('Sandbox', sandboxText(evidence.gates)),
      fact('Change', files.length > 0 && changeSize(files)),
      fact(
        count(calls.length, 'provider call'),
        calls.length > 0 && usageText(calls.map(({ usage }) => usage)),
      ),
    ]}</dl>
    </header>`;
}

function stateTrack({ step, state, moves }: Evidence): Content {
  if (step === undefined) return false;
  const visited = new Set(moves.map(({ to }) => to));
  const stops = STATES.filter((name) => name !== (state === 'ABANDONED' ? 'CLOSED' : 'ABANDONED')).map(
    (name) =>
      markup`<li class="${visited.has(name) && 'visited'}" aria-current="${name === state ? 'step' : 'false'}">${name.toLowerCase()}</li>`,
  );
  return markup`<ol class="states" aria-label="State">${stops}</ol>`;
}
