import { InvalidArgumentError, Option } from 'commander';

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,6}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

export function notBlank(text: string): string {
  if (text.trim() !== '' && !/^--[a-z-]+$/.test(text)) return text;
  throw new InvalidArgumentError('It needs a value.');
}

/** The flags that commands share. Each is made anew, since commander's options belong to one command. */
export const FLAGS = {
  yes: () =>
    new Option(
      '-y, --yes',
      'approve plans and diffs without asking; test changes are never accepted by this',
    ),
  provider: () =>
    new Option(
      '--provider <name>',
      'who proposes changes: claude, codex, gemini, opencode, aider, human, …',
    ).argParser(notBlank),
  waitForLimit: () =>
    new Option('--wait-for-limit', "at a provider's usage limit, sleep until it resets and go on"),
  maxRepairs: () =>
    new Option(
      '--max-repairs <n>',
      'repairs to try before a person is needed (2 by default; 0 for none)',
    ).argParser(wholeNumber(0)),
  goal: () =>
    new Option('-m, --goal <text>', 'what should be true when the work is done').argParser(notBlank),
  base: () =>
    new Option(
      '--base <ref>',
      'judge the change since the merge base with this ref, not since HEAD',
    ).argParser(notBlank),
  jobs: () =>
    new Option(
      '--jobs <n>',
      'run this many gates of one tier side by side, whatever they read and write',
    ).argParser(wholeNumber(1)),
  gate: () =>
    new Option('--gate <id>', 'run only this gate; may be given more than once').argParser(
      (id: string, earlier: string[] = []) => [...earlier, notBlank(id)],
    ),
  noCache: () => new Option('--no-cache', 'run everything, and reuse no earlier run'),
  inherited: () =>
    new Option(
      '--inherited <mode>',
      'what was red on the base too: stop and report it, have it fixed, or allow it',
    ).choices(['report', 'fix', 'allow']),
  acceptTestChanges: () =>
    new Option('--accept-test-changes', 'accept that tests were changed or removed on purpose'),
  acceptedIn: () =>
    new Option(
      '--accepted-in <file>',
      'accept the very test changes that this JSON of an earlier run accepted',
    ),
  prove: () =>
    new Option('--prove', 'say which added tests prove the change, and which code no test notices'),
  why: () => new Option('--why', 'say for each gate what made it run'),
  staged: () => new Option('--staged', 'judge what is staged, as the next commit would hold it'),
  isolate: () => new Option('--isolate', 'work in a private worktree, and show one diff once it is green'),
  noIsolate: () => new Option('--no-isolate', 'work in your own tree, whatever the config says'),
  json: () => new Option('--json', 'print one JSON object on stdout, and all else on stderr'),
};
export type FlagName = keyof typeof FLAGS;

/** The flags of every command that makes a pass of the gates. */
export const PASS_FLAGS: readonly FlagName[] = [
  'base',
  'gate',
  'jobs',
  'noCache',
  'inherited',
  'acceptTestChanges',
  'prove',
];
