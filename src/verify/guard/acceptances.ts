import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { UsageError } from '../../core/errors.ts';
import type { GateResult, Weakening } from '../../core/gate-result.ts';
import { gateResultSchema, isInSource, testKey } from '../../core/gate-result.ts';
import { pathMatcher } from '../../core/globs.ts';
import { count, shellWord } from '../../core/text.ts';
import type { Unit } from '../../core/unit.ts';
import { ADOPTED_ID } from '../../core/unit.ts';
import { readText } from '../../os/files.ts';
import { readDiff } from '../../repo/patches.ts';
import { inlineChangedSubmodules } from '../../repo/submodules.ts';
import { activePrompter, type Session } from '../../session/session.ts';
import type { Home } from '../../store/home.ts';
import { appendRows, rowHead, rowsFromEnd } from '../../store/rows.ts';
import { parseJson } from '../../store/stored.ts';
import type { RunOptions } from '../context.ts';

/** The test changes that a person has accepted, now or ahead of time. */
export class Acceptances {
  readonly #session: Session;
  readonly #isForeseen: (path: string) => boolean;
  readonly #carriedOver: ReadonlySet<string>;
  #keys: Set<string> | undefined;

  constructor(session: Session, mayChange: readonly string[]) {
    this.#session = session;
    this.#isForeseen = pathMatcher(mayChange);
    this.#carriedOver = readCarriedOver(session);
  }

  has(weakening: Weakening): boolean {
    const { key, edits, file } = weakening;
    const paths = edits.length > 0 ? edits : [file ?? ''];
    this.#keys ??= readAcceptedKeys(this.#session.workspace.home);
    // An acceptance that names no failure is of the test, however it fails.
    const isAccepted =
      this.#carriedOver.has(key) || this.#keys.has(key) || this.#keys.has(testKey(weakening));
    // To let a file's tests change is not to let its source take shortcuts.
    return (
      isAccepted || (!isInSource(weakening) && paths.every((path) => path !== '' && this.#isForeseen(path)))
    );
  }

  add(unit: string, by: string, weakenings: readonly Weakening[]): void {
    recordAcceptance(this.#session.workspace.home, unit, by, weakenings);
    this.#keys = undefined;
  }
}

/** "2 test changes and 1 shortcut in the source". */
export function countWeakenings(weakenings: readonly Weakening[]): string {
  const shortcuts = weakenings.filter(isInSource).length;
  const tests = weakenings.length - shortcuts;
  return [
    tests > 0 && count(tests, 'test change'),
    shortcuts > 0 && `${count(shortcuts, 'shortcut')} in the source`,
  ]
    .filter(Boolean)
    .join(' and ');
}

/** Shows the tests that no longer hold, beside the edits to them. */
export async function showTestChanges(
  { workspace, emit, mask }: Session,
  weakenings: readonly Weakening[],
  tree: string,
): Promise<void> {
  for (const since of new Set(weakenings.map((weakening) => weakening.since))) {
    const group = weakenings.filter((weakening) => weakening.since === since);
    const edits = [...new Set(group.flatMap((weakening) => weakening.edits))];
    const { files, patch } =
      edits.length > 0
        ? await readDiff(workspace, ...(await inlineChangedSubmodules(workspace, since, tree)), edits)
        : { files: [], patch: '' };
    emit({ kind: 'test-changes', weakenings: group, diff: { files, patch: mask(patch) } });
  }
}

/** Before any repair, a person may say that the change of behaviour is meant. */
export async function offerTestChanges(
  session: Session,
  kind: RunOptions['kind'],
  unit: Unit | undefined,
  acceptances: Acceptances,
  gates: readonly GateResult[],
  tree: string,
): Promise<void> {
  const weakenings = gates.flatMap(({ weakened }) => weakened);
  if (weakenings.length === 0 || kind === 'trial') return;
  await showTestChanges(session, weakenings, tree);
  const id = unit?.id ?? ADOPTED_ID;
  const person = kind === 'verify' ? activePrompter(session) : undefined;
  const byFlag = session.options.acceptTestChanges;
  const question = weakenings.some(isInSource)
    ? 'Is this code meant to be so? Accept it'
    : 'Are these test changes intended? Accept them';
  if (!byFlag && !(await person?.confirm(question))) return;
  acceptances.add(id, byFlag ? '--accept-test-changes' : 'prompt', weakenings);
  session.emit({ kind: 'note', text: `Accepted and recorded: ${countWeakenings(weakenings)}` });
}

const reportSchema = z.object({ gates: z.array(gateResultSchema) });

/** What an earlier run had accepted, by `--accepted-in`. It is read before any check could write to the file. */
function readCarriedOver({ options: { acceptedIn }, cwd }: Session): Set<string> {
  if (acceptedIn === undefined) return new Set();
  const report = reportSchema.safeParse(parseJson(readText(resolve(cwd, acceptedIn))?.trim() ?? '')).data;
  if (!report) {
    throw new UsageError(
      `${acceptedIn} is not the JSON of a check or a report`,
      `b3ubot check --accept-test-changes --json > ${shellWord(acceptedIn)}`,
    );
  }
  return new Set(report.gates.flatMap(({ accepted = [] }) => accepted.map(({ key }) => key)));
}

const ACCEPTANCES = 'acceptances.jsonl';

const acceptanceSchema = z.object({
  ...rowHead,
  uow: z.string(),
  /** How the person said so: at the prompt, by a command or by a flag. */
  by: z.string(),
  tests: z.array(
    z.object({ key: z.string(), id: z.string(), cause: z.string(), edits: z.array(z.string()) }),
  ),
});

function recordAcceptance(home: Home, uow: string, by: string, weakenings: readonly Weakening[]): void {
  const tests = weakenings.map(({ key, id, cause, edits }) => ({ key, id, cause, edits }));
  appendRows(home, ACCEPTANCES, [{ uow, by, tests }]);
}

export function readAcceptedKeys(home: Home): Set<string> {
  const rows = [...rowsFromEnd(home, ACCEPTANCES, acceptanceSchema)];
  return new Set(rows.flatMap(({ tests }) => tests.map(({ key }) => key)));
}
