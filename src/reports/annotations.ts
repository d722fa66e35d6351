import type { GateResult } from '../core/gate-result.ts';
import { clip, visible } from '../core/text.ts';
import { reasonText, WEAKENING_WORDS } from '../core/wording.ts';
import { failingGates } from '../units/evidence/evidence.ts';
import { gateName } from '../units/evidence/wording.ts';

interface Annotation {
  title: string;
  message: string;
  file?: string;
  line?: number;
}

/** GitHub shows ten errors for a step, and drops the rest without a word. */
const MOST = 10;

/** Workflow commands that mark each failure on its line. Every gate gets one before any gets a second. */
export function formatAnnotations(gates: readonly GateResult[]): string[] {
  const all = failingGates(gates)
    .flatMap((gate) => gateAnnotations(gate).map((annotation, rank) => ({ annotation, rank })))
    .sort((a, b) => a.rank - b.rank);
  const errors = all.slice(0, MOST).map(({ annotation }) => command('error', annotation));
  const message = `${all.length - MOST} more are in the job summary.`;
  return all.length > MOST ? [...errors, command('notice', { title: 'b3ubot', message })] : errors;
}

function gateAnnotations(gate: GateResult): Annotation[] {
  const title = `${gateName(gate)}: ${gate.verdict}`;
  const particular = [
    ...gate.failures.map(({ id, message, file, line }) => ({
      title,
      message: `${id}\n${message}`,
      file,
      line,
    })),
    ...gate.weakened.map(({ id, cause, file, line, edits, reason }) => ({
      title,
      message: `${id} ${WEAKENING_WORDS[cause]}${reason ? `\n${reasonText(reason)}` : ''}`,
      file: edits[0] ?? file,
      line,
    })),
  ];
  const next = gate.remedy ? `\nNext: ${gate.remedy}` : '';
  return particular.length > 0 ? particular : [{ title, message: gate.detail + next }];
}

function command(level: 'error' | 'notice', { title, message, file, line }: Annotation): string {
  const properties = Object.entries({ title, file, line: file && line })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${encoded(String(value), /[%\n:,]/g)}`);
  return `::${level} ${properties.join(',')}::${encoded(clip(message, 2000), /[%\n]/g)}`;
}

function encoded(text: string, special: RegExp): string {
  return visible(text).replace(special, encodeURIComponent);
}
