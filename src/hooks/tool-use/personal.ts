import { operandsOf } from './programs.ts';

/** The decisions that are a person's: a command, a flag, or the two together. */
const PERSONAL: readonly { command?: string; flag?: string; does: string }[] = [
  { command: 'accept', does: 'accepts weakened tests' },
  { flag: '--accept-test-changes', does: 'accepts weakened tests' },
  { command: 'ratify', does: 'approves the plan' },
  { command: 'draft', flag: '--amend', does: 'reopens a ratified plan' },
  { command: 'close', flag: '--abandon', does: 'gives a unit up' },
  { flag: '--inherited allow', does: 'waives failures' },
  { command: 'review', flag: '--override', does: 'overrides the review' },
  { command: 'review', flag: '--again', does: "lifts the review's ceiling" },
  { command: 'review', flag: '--provider', does: 'chooses the reviewer' },
  { command: 'hook uninstall', does: 'takes the hooks away' },
  { command: 'hook prompt', does: 'stands for a message from the person' },
  { command: 'hook stop', does: 'stands for the end of a turn' },
];

/** What these arguments of b3ubot would decide in a person's place, if anything. */
export function personalDecision(args: readonly string[]): string | undefined {
  const words = args.flatMap((arg) => (arg.startsWith('--') ? arg.split('=') : arg));
  const startsWith = (list: readonly string[], phrase: string, at = 0): boolean =>
    phrase.split(' ').every((word, index) => list[at + index] === word);
  return PERSONAL.find(
    ({ command, flag }) =>
      (!command || startsWith(operandsOf(args), command)) &&
      (!flag || words.some((_, at) => startsWith(words, flag, at))),
  )?.does;
}
