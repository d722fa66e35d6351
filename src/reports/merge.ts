import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { UsageError } from '../core/errors.ts';
import { type GateResult, gateResultSchema, type Pass } from '../core/gate-result.ts';
import { LIMITS, sizeText } from '../core/limits.ts';
import { firstLine, shellWord } from '../core/text.ts';
import { VERDICTS } from '../core/verdict.ts';
import { shortHash } from '../core/wording.ts';
import { readStats, readText } from '../os/files.ts';
import { parseJson } from '../store/stored.ts';
import { type Evidence, evidenceOfPasses } from '../units/evidence/evidence.ts';

/** Needs only the files: no checkout, and no data home. */
export function merge(cwd: string, [first, ...rest]: readonly [string, ...string[]]): Evidence {
  const parts = [readPart(cwd, first), ...rest.map((file) => readPart(cwd, file))] as const;
  const pass = mergeParts(parts, new Date().toISOString());
  const evidence = evidenceOfPasses([pass], { tree: pass.tree, accepted: new Set() });
  return { ...evidence, unit: parts[0].unit, goal: 'The merged gates' };
}

function readPart(cwd: string, file: string): Part {
  const path = resolve(cwd, file);
  if ((readStats(path)?.size ?? 0) > LIMITS.reportBytes) {
    throw new UsageError(
      `${file} is over the limit of ${sizeText(LIMITS.reportBytes)}`,
      'name only the JSON of each check',
    );
  }
  const text = readText(path);
  if (text === undefined)
    throw new UsageError(`there is no file ${file}`, 'see whether the job that writes it has run');
  return parsePart(file, parseJson(text.trim()));
}

const partSchema = z.object({
  schema: z.literal(1),
  unit: z.nullable(z.string()),
  base: z.string(),
  base_label: z.string(),
  tree: z.string(),
  planned: z.array(z.string()),
  gates: z.array(gateResultSchema),
});

/** What one runner's `check --gate ID --json` said. */
export type Part = z.infer<typeof partSchema> & { file: string };

const RERUN = 'b3ubot check --gate ID --json';

export function parsePart(file: string, data: unknown): Part {
  const part = partSchema.safeParse(data).data;
  if (part) return { ...part, file };
  const { outcome, message, next } = Object(data);
  if (typeof outcome !== 'string' || typeof message !== 'string') {
    throw new UsageError(`${file} is not the JSON of a \`b3ubot check\``, `${RERUN} > ${shellWord(file)}`);
  }
  throw new UsageError(
    `${file} holds no gate, since that check did not run: ${firstLine(message)}`,
    String(next ?? RERUN),
  );
}

/** One pass from many runners, if they judged one tree against one base and between them ran every gate. */
export function mergeParts(parts: readonly [Part, ...Part[]], at: string): Pass {
  const { base, base_label, tree, planned } = parts[0];
  requireSame(
    parts,
    'tree',
    (part) => shortHash(part.tree),
    'check out one commit on every runner, and see that `git status` is the same on each before the check',
  );
  requireSame(parts, 'base', (part) => shortHash(part.base), 'give every check the same --base');
  requireSame(parts, 'set of gates', (part) => part.planned.join(', '), 'give every check the same unit');

  const results = parts.flatMap(({ gates }) => gates);
  const missing = planned.filter((id) => !results.some((result) => result.id === id));
  if (missing.length > 0) {
    throw new UsageError(
      `no file has a result for ${missing.join(', ')}`,
      `${RERUN.replace('ID', shellWord(missing[0] ?? ''))} > FILE, and merge that too`,
    );
  }
  // The policy gate is in no plan. Every runner that finds the config loosened adds it.
  const ids = new Set([...planned, ...results.map(({ id }) => id)]);
  const gates = [...ids].flatMap((id) => worstResult(results.filter((result) => result.id === id)) ?? []);
  return { number: 0, started_at: at, finished_at: at, base: { tree: base, label: base_label }, tree, gates };
}

/** Where a gate ran more than once, a pass does not outvote a failure. */
function worstResult(runs: readonly GateResult[]): GateResult | undefined {
  const [worst] = VERDICTS.flatMap((verdict) => runs.filter((run) => run.verdict === verdict));
  return worst ?? runs[0];
}

/** The files that are outvoted are the ones named as different. */
function requireSame(parts: readonly Part[], what: string, of: (part: Part) => string, next: string): void {
  const votes = (part: Part): number => parts.filter((other) => of(other) === of(part)).length;
  const usual = parts.reduce((best, part) => (votes(part) > votes(best) ? part : best));
  const odd = parts.filter((part) => of(part) !== of(usual)).map((part) => `${part.file} (${of(part)})`);
  if (odd.length === 0) return;
  throw new UsageError(
    `${odd.join(', ')} ${odd.length > 1 ? 'are' : 'is'} from another ${what} than ${usual.file} (${of(usual)})`,
    next,
  );
}
