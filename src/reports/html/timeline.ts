import { type Pass, passOutcome } from '../../core/gate-result.ts';
import { durationText, shortHash, timeText } from '../../core/wording.ts';
import { type Change, type Evidence, failingGates } from '../../units/evidence/evidence.ts';
import { buildTimeline, type Happening, headline } from '../../units/evidence/timeline.ts';
import { gateName, verdictWord } from '../../units/evidence/wording.ts';
import { type Content, type Markup, markup } from '../markup.ts';
import { fileDiffs } from './diff.ts';
import { failureSection, gateTone } from './gates.ts';
import { rulingTone } from './sections.ts';

export function timeline(evidence: Evidence): Content {
  const story = buildTimeline(evidence);
  const times = evidence.passes.flatMap(({ gates }) => gates.map(({ duration_ms = 0 }) => duration_ms));
  const longest = times.reduce((most, time) => Math.max(most, time), 1);
  const entries = story.map((happening, index) => {
    const isNewDay = story[index - 1]?.at.slice(0, 10) !== happening.at.slice(0, 10);
    const { title, result } = headline(happening);
    const id = happening.kind === 'pass' && markup` id="pass-${happening.pass.number}"`;
    return markup`<li class="${eventTone(happening)}"${id}>
      <p class="row"><span><b>${title}</b> ${result}</span>
      <time datetime="${happening.at}">${timeText(happening.at).slice(isNewDay ? 0 : 11)}</time></p>
      ${happening.kind === 'pass' && passEntry(happening.pass, longest, happening.pass === evidence.passes.at(-1))}
      ${happening.kind === 'change' && changeEntry(happening.change)}
      ${happening.kind === 'edit' && fileDiffs(happening.files, 'open if short')}
      </li>`;
  });
  return story.length > 0 && markup`<ol class="timeline">${entries}</ol>`;
}

function eventTone(happening: Happening): string {
  if (happening.kind === 'pass') return passOutcome(happening.pass);
  if (happening.kind === 'ruling') return rulingTone(happening.ruling);
  return happening.kind === 'move' ? 'idle' : 'work';
}

/** All passes share one scale. What is wrong in the last one is shown with the gates. */
function passEntry({ gates, tree }: Pass, longest: number, isLast: boolean): Markup {
  const rows = gates.map((gate) => {
    const { verdict, duration_ms = 0 } = gate;
    const width = ((100 * duration_ms) / longest).toFixed(1);
    return markup`<tr class="${gateTone(gate)}"><th>${gateName(gate)}</th><td>${verdictWord(gate)}</td>
      <td>${verdict && markup`<i style="width:${width}%"></i>`}</td><td>${verdict && durationText(duration_ms)}</td></tr>`;
  });
  return markup`<table class="bars" title="Tree ${shortHash(tree)}">${rows}</table>${!isLast && failingGates(gates).map(failureSection)}`;
}

function changeEntry({ summary, files }: Change): Content {
  const said = markup`<blockquote><span class="quiet">The provider said</span> ${summary}</blockquote>`;
  return [summary !== '' && said, fileDiffs(files, 'open if short')];
}
