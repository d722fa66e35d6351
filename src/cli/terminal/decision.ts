import { isUnder } from '../../core/paths.ts';
import { listSome } from '../../core/text.ts';
import type { Decision, Offer } from '../../session/events.ts';

/** How each choice is typed. A note or a file may follow on the same line, which saves a prompt. */
const FORMS: [Decision['choice'], RegExp][] = [
  ['apply', /^(?:y(?:es)?|a(?:pply)?)$/i],
  ['decline', /^(?:no?|d(?:ecline)?)$/i],
  ['send-back', /^s(?:end(?: back)?)?(?:[\s:]+(.*))?$/i],
  ['try', /^t(?:ry|est)?$/i],
  ['edit', /^e(?:dit)?(?:\s+(.*))?$/i],
  ['leave-out', /^x(?:\s+(.*))?$/i],
];

const LABELS = {
  try: '[t] run the gates on it',
  edit: '[e] edit it',
  'leave-out': '[x FILE] leave a file out',
};

/** Asks once about a proposal. Text in place of a decision says what was wrong with the answer. */
export async function readDecision(
  offer: Offer,
  ask: (question: string) => Promise<string | undefined>,
): Promise<Decision | string> {
  const typed = (await ask(question(offer)))?.trim();
  if (typed === undefined) return { choice: 'decline' };
  const offered: readonly string[] = ['apply', 'decline', ...offer.choices];
  const [choice, form] = FORMS.find(([each, form]) => offered.includes(each) && form.test(typed)) ?? [];
  const rest = form?.exec(typed)?.[1];
  switch (choice) {
    case undefined:
      return typed && 'Type one of the letters in brackets.';
    case 'send-back': {
      const note = rest || (await ask('Your note: '))?.trim();
      return note ? { choice, note } : '';
    }
    case 'edit':
    case 'leave-out': {
      if (choice === 'edit' && !rest) return { choice, files: [...offer.files] };
      const names = rest || (await ask('Which file? '))?.trim();
      if (!names) return '';
      const files = filesNamed(names, offer.files);
      if (!files) return `${names} does not name one of: ${listSome(offer.files, 20)}`;
      const leavesNothing = choice === 'leave-out' && files.length === offer.files.length;
      return leavesNothing ? 'That would leave nothing. Decline it instead.' : { choice, files };
    }
    default:
      return { choice };
  }
}

function question({ choices, accepts }: Offer): string {
  const first = choices.flatMap((choice) => (choice === 'send-back' ? [] : LABELS[choice]));
  const answers = [
    `[y] apply${accepts ? ` and accept ${accepts}` : ''}`,
    '[n] decline',
    ...(choices.includes('send-back') ? ['[s NOTE] send back'] : []),
  ];
  return `${first.length > 0 ? `You can first ${first.join(', ')}.\n` : ''}Apply this? ${answers.join(', ')}: `;
}

/** Each name is a path, a folder, or the end of just one path. A lone name may hold spaces. */
function filesNamed(names: string, files: readonly string[]): string[] | undefined {
  const named = (name: string): string[] => {
    const path = name.replace(/^\.\/|\/$/g, '');
    const inside = files.filter((file) => isUnder(path, file));
    const ending = files.filter((file) => file.endsWith(`/${path}`));
    return inside.length > 0 || ending.length > 1 ? inside : ending;
  };
  const groups = (named(names).length > 0 ? [names] : names.split(/[\s,]+/)).map(named);
  return groups.every(({ length }) => length > 0) ? [...new Set(groups.flat())] : undefined;
}
