import { type Pass, passOutcome } from '../core/gate-result.ts';
import { shellWord } from '../core/text.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Options } from '../session/events.ts';

const SUMMARIES: Record<Exclude<Verdict, 'pass'>, string> = {
  error: 'could not run',
  timeout: 'ran out of time',
  fail: 'failed',
  weakened: 'passed only because tests or checks changed',
  inherited: 'failed as on the base',
  flaky: 'failed and then passed',
};

/** "G2 failed; G3 could not run". */
export function summarisePass({ gates, planned = [] }: Pass): string {
  const parts = Object.entries(SUMMARIES).flatMap(([verdict, summary]) => {
    const ids = gates.flatMap((gate) => (gate.verdict === verdict ? gate.id : []));
    return ids.length > 0 ? `${ids.join(', ')} ${summary}` : [];
  });
  if (parts.length > 0) return parts.join('; ');
  const leftOut = planned.filter((id) => !gates.some((gate) => gate.id === id));
  if (leftOut.length > 0)
    return `${gates.map(({ id }) => id).join(', ')} passed; --gate left out ${leftOut.join(', ')}`;
  return `${['the gate', 'both gates'][gates.length - 1] ?? `all ${gates.length} gates`} passed`;
}

/** What a person can do about a pass. `again` is the command that makes another. */
export function adviseOn(pass: Pass, again: string): string | undefined {
  if (passOutcome(pass) === 'green') return undefined;
  const has = (verdict: Verdict): boolean => pass.gates.some((gate) => gate.verdict === verdict);
  const remedyFor = (...verdicts: Verdict[]): string | undefined =>
    pass.gates.find(({ verdict, remedy }) => remedy && verdict && verdicts.includes(verdict))?.remedy;
  const remedy = remedyFor('error', 'timeout');
  if (remedy) return `${remedy}, then: ${again}`;
  const hidesLaterGates = pass.tree === pass.base.tree && pass.gates.some(({ verdict }) => verdict === null);
  if (has('fail') && hidesLaterGates)
    return `mend it, then: ${again}   (--inherited allow sets aside what is red already, and goes on to the later gates)`;
  if (has('fail')) return `mend it, then: ${again}`;
  if (has('weakened')) return `restore the tests, or if the change is intended: b3ubot accept && ${again}`;
  const mendFirst = remedyFor('inherited');
  if (mendFirst) return `${mendFirst}, then: ${again}   (or add --inherited fix, to have it mended)`;
  if (has('inherited')) return `${again} --inherited allow   (or --inherited fix, to have those mended too)`;
  return `mend the test, or list it under \`flaky:\` in b3ubot.yaml, then: ${again}`;
}

/** The command as the person would type it again. */
export function commandLine(
  command: string,
  unit: { id: string; step?: string } | undefined,
  flags: Pick<Options, 'yes' | 'base' | 'provider'>,
): string {
  const words = [
    command,
    unit?.step && shellWord(unit.id),
    flags.yes && '--yes',
    flags.provider && `--provider ${shellWord(flags.provider)}`,
    flags.base && `--base ${shellWord(flags.base)}`,
  ];
  return ['b3ubot', ...words].filter(Boolean).join(' ');
}
