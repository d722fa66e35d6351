import type { ProgressEvent, Purpose } from '../../session/events.ts';
import { boardLines, changeText } from './backlog-text.ts';
import { patchText } from './diff-text.ts';
import { gateText, lossesText } from './gate-text.ts';
import { previewText, proposalText } from './proposal-text.ts';
import { rulingLines, stepLines } from './review-text.ts';
import type { Screen } from './screen.ts';
import { indented, line, type Style } from './style.ts';

const DOING: Record<Purpose, string> = {
  run: 'running',
  rerun: 'running the failures again',
  fix: 'running its fix in a copy',
  base: 'running on the base',
  replay: "replaying the base's tests",
  control: 'running in a copy, as a control',
  experiment: 'running the tests without the suspect lines',
  proof: 'running the new tests without the change',
  mutant: 'running the tests on code that is broken on purpose',
};

/** Tells a person what is happening. `page` shows a long text, where someone is there to scroll it. */
export function narrator(screen: Screen, page?: (text: string) => void): (event: ProgressEvent) => void {
  const { style } = screen;
  let pass = '';
  let lastActivity = '';
  const showLong = (text: string): void => {
    screen.rest();
    if (page && !screen.fits(text)) page(text);
    else screen.say(text);
  };

  return (event) => {
    switch (event.kind) {
      case 'pass-started':
        pass = /pass \d+.*/.exec(event.title)?.[0] ?? '';
        return screen.say(
          `${style.bold(line(event.title))}\n  ${style.dim(`base: ${line(event.base.label)}`)}`,
        );
      case 'run-started':
        return screen.busy(`${pass && `${pass}: `}${event.check}, ${DOING[event.purpose]}`);
      case 'gate-finished':
        return screen.say(gateText(style, event.result));
      case 'call-started':
        screen.say(style.bold(`Asking ${line(event.provider)} for ${event.task}`));
        return screen.busy(event.task);
      case 'waiting':
        screen.say(line(event.text));
        return screen.busy('going on in', event.until);
      case 'activity':
        lastActivity = event.line;
        return screen.busyWith(event.line);
      case 'proposal': {
        // Piped, each line of activity has been printed already.
        const summary = screen.isLive || event.summary !== lastActivity ? event.summary : '';
        return showLong(proposalText(style, { ...event, summary }));
      }
      case 'preview':
        return screen.say(previewText(style, event.preview));
      case 'restoring':
        return showLong(patchText(style, event.diff));
      case 'review-step':
        return screen.say(stepLines(style, event.step, event.findings).join('\n'));
      case 'ruling':
        return screen.say(rulingLines(style, event.ruling).join('\n'));
      case 'test-changes':
        screen.say(lossesText(style, event.weakenings));
        return event.diff.patch ? showLong(patchText(style, event.diff)) : undefined;
      case 'plan':
        return screen.say(planText(style, event));
      case 'backlog':
        if (screen.isLive) return screen.panel((room) => boardLines(style, event.units, room));
        return event.changed && screen.say(changeText(event.changed));
      case 'note':
        return screen.say(line(event.text));
      case 'heading':
        return screen.say(`\n${style.cyan.bold(line(event.text))}`);
      case 'warning':
        return screen.say(style.yellow(`Warning: ${line(event.text)}`));
    }
  };
}

function planText(style: Style, plan: Extract<ProgressEvent, { kind: 'plan' }>): string {
  const gates = [
    ...plan.gates.map(({ id, check }) => `${id}  [${check.tier}:${check.name}]`),
    ...plan.narrative.map(({ id, text }) => `${id}  ${text} (narrative: for a person to judge)`),
  ];
  const parts = {
    Delivers: plan.delivers,
    Gates: gates.join('\n'),
    Locks: plan.locks,
    'Tests that may change': plan.mayChange.join('\n'),
    'Open questions': plan.questions
      .map(({ id, text, lean = 'none, so it stays open' }) => `${id} ${text} LEAN: ${lean}`)
      .join('\n'),
  };
  const sections = Object.entries(parts).flatMap(([title, text]) =>
    text ? `${title}:\n${indented(text, '  ')}` : [],
  );
  return [style.bold(line(`The plan for ${plan.unit}, from ${plan.step}`)), ...sections].join('\n');
}
