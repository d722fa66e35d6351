import type { Pass } from '../core/gate-result.ts';
import { isAllInSource } from '../core/gate-result.ts';
import { shellWord } from '../core/text.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Options } from '../session/events.ts';
import type { NextAction } from './next-action.ts';
import { nextAction } from './next-action.ts';

const SUMMARIES: Record<Exclude<Verdict, 'pass'>, string> = {
  error: 'could not run',
  timeout: 'ran out of time',
  fail: 'failed',
  weakened: 'passed only because tests or checks changed',
  inherited: 'failed as on the base',
  flaky: 'failed and then passed',
};

/** "G2 failed; G3 could not run". */
export function summarisePass(pass: Pass): string {
  const { gates, planned = [] } = pass;
  const unreplayed = nextAction(pass).kind === 'settle-unreplayed' && {
    weakened: 'passed, but its old tests could not be replayed',
  };
  const parts = Object.entries({ ...SUMMARIES, ...unreplayed }).flatMap(([verdict, summary]) => {
    const ids = gates.flatMap((gate) => (gate.verdict === verdict ? gate.id : []));
    const words =
      verdict === 'weakened' && isAllInSource(gates) ? 'passed, but the source takes a shortcut' : summary;
    return ids.length > 0 ? `${ids.join(', ')} ${words}` : [];
  });
  if (parts.length > 0) return parts.join('; ');
  const leftOut = planned.filter((id) => !gates.some((gate) => gate.id === id));
  if (leftOut.length > 0)
    return `${gates.map(({ id }) => id).join(', ')} passed; --gate left out ${leftOut.join(', ')}`;
  return `${['the gate', 'both gates'][gates.length - 1] ?? `all ${gates.length} gates`} passed`;
}

/** The command as the person would type it again. */
export function commandLine(
  command: string,
  unit: { id: string; step?: string } | undefined,
  flags: Pick<Options, 'yes' | 'base' | 'provider' | 'staged' | 'waitForLimit'>,
): string {
  const words = [
    command,
    unit?.step && shellWord(unit.id),
    flags.staged && '--staged',
    flags.yes && '--yes',
    flags.provider && `--provider ${shellWord(flags.provider)}`,
    flags.waitForLimit && '--wait-for-limit',
    flags.base && `--base ${shellWord(flags.base)}`,
  ];
  return ['b3ubot', ...words].filter(Boolean).join(' ');
}

/** What a person can do, in words. `again` is the command that makes another pass. */
export function describeAction(
  action: NextAction,
  again: string,
  accepting = `b3ubot accept && ${again}`,
): string | undefined {
  switch (action.kind) {
    case 'done':
      return undefined;
    case 'fix-environment':
      return `${action.remedy ?? 'mend that'}, then: ${again}`;
    case 'repair':
      if (action.remedy) return `${action.remedy}, then: ${again}`;
      return action.hidesLaterGates
        ? `mend it, then: ${again}   (--inherited allow sets aside what is red already, and goes on to the later gates)`
        : `mend it, then: ${again}`;
    case 'settle-test-changes':
      return `${action.isInSource ? 'take the shortcut out' : 'restore the tests'}, or if the change is intended: ${accepting}`;
    case 'settle-unreplayed':
      return `${action.why}, or read the test changes yourself; then: ${accepting}`;
    case 'settle-old-failures':
      return action.remedy
        ? `${action.remedy}, then: ${again}   (or add --inherited fix, to have it mended)`
        : `${again} --inherited allow   (or --inherited fix, to have those mended too)`;
    case 'settle-flaky-tests':
      return `mend the test, or list it under \`flaky:\` in b3ubot.yaml, then: ${again}`;
  }
}

/** A job keeps nothing of a `b3ubot accept`, and nobody is there to type one. */
export const ACCEPTING_IN_CI =
  'have a maintainer run this job with --accept-test-changes, which on GitHub the label accept-test-changes does';
