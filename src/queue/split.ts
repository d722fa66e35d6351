import { randomUUID } from 'node:crypto';
import { EnvironmentError, UsageError } from '../core/errors.ts';
import { LEDGER_FILE } from '../core/paths.ts';
import type { Result } from '../core/result.ts';
import { count } from '../core/text.ts';
import { totalSpending } from '../core/usage.ts';
import type { ProviderCall } from '../providers/call.ts';
import { chosenProvider, drafterName } from '../providers/call.ts';
import { asData, prompt } from '../providers/prompts.ts';
import { writeFile } from '../repo/own-files.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { activePrompter } from '../session/session.ts';
import { callForDraft, draftCalls } from '../units/draft-with-provider.ts';
import { requireUnitName } from '../units/find-unit.ts';
import type { Dependant } from '../units/ledger/dependencies.ts';
import { describeItem, parseAfter, resolveDependencies } from '../units/ledger/dependencies.ts';
import { readLedger } from '../units/ledger/ledger.ts';
import { cellText, isRule, splitRow, tablesIn } from '../units/ledger/markdown-table.ts';
import { withLedgerRow } from '../units/ledger/rows.ts';
import { readItems } from './items.ts';

type Proposed = Dependant & { goal: string };

/** Has the provider propose the units of a large goal, and adds them to the ledger, all or none. */
export async function split(session: Session): Promise<Result & { units?: Proposed[] }> {
  const { workspace, options, emit } = session;
  const example = 'b3ubot draft --split -m "a large goal"';
  const { goal } = options;
  if (goal === undefined || session.unitName !== undefined)
    throw new UsageError('--split takes a goal, and no unit', example);
  const config = readConfig(workspace);
  const provider = await chosenProvider(session, config, drafterName(session, config));
  if (!provider)
    throw new UsageError(
      'no provider is named to split the goal',
      `${example} --provider NAME   (or by hand: b3ubot ledger add U1 "the goal")`,
    );

  const units = await propose(session, { provider, config }, goal);
  const spending = totalSpending(session.calls);
  if (!Array.isArray(units)) {
    draftCalls(workspace).drop();
    return {
      outcome: 'needs_person',
      message: `the provider gave up: ${units.gaveUp}`,
      next: example,
      spending,
    };
  }
  for (const unit of units) emit({ kind: 'note', text: describeItem(unit) });
  const isRatified =
    (await activePrompter(session)?.confirm(`Add these ${units.length} to the ledger`)) ?? true;
  if (isRatified) {
    const rows = units.map((unit) => ({ ...unit, state: 'DRAFTING', after: unit.after.join(', ') }));
    writeFile(workspace, LEDGER_FILE, rows.reduce(withLedgerRow, readLedger(workspace).text));
  }
  draftCalls(workspace).drop();
  if (!isRatified) return { outcome: 'needs_person', message: 'nothing was added', next: example, spending };
  const next = `read and commit ${LEDGER_FILE}, then: b3ubot run --all --onto backlog`;
  return {
    outcome: 'green',
    message: `${provider.label} proposed ${count(units.length, 'unit')}`,
    next,
    spending,
    units,
  };
}

/** A table that cannot be used gets one retry, with the error. */
async function propose(
  session: Session,
  asked: Pick<ProviderCall, 'provider' | 'config'>,
  goal: string,
): Promise<Proposed[] | { gaveUp: string }> {
  const { workspace } = session;
  const { open, ended } = readItems(workspace);
  const taken = [...open.map(({ unit }) => unit), ...ended.keys()];
  const { tree } = await takeSnapshot(workspace);
  const context = [prompt('split', { goal, taken: taken.join(', ') || '(none)' })];
  const unit = { id: 'backlog', instance: randomUUID() };
  for (;;) {
    const call: ProviderCall = {
      ...asked,
      unit,
      tree,
      context,
      role: 'draft',
      scenario: 'split',
      task: 'the units',
    };
    const { reply } = await callForDraft(session, call);
    if (reply?.gave_up !== undefined) return { gaveUp: reply.gave_up };
    try {
      return parseUnits(reply?.text ?? '', taken);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      if (context.length > 1) {
        draftCalls(workspace).drop();
        throw new EnvironmentError(
          `the units were refused twice, so nothing was written: ${error.message}`,
          'run this again',
        );
      }
      context.push(
        `This answer was refused. Write it again.\n${asData(reply?.text ?? '')}\nThe error: ${error.message}`,
      );
    }
  }
}

function parseUnits(text: string, taken: readonly string[]): Proposed[] {
  // Models like to put a table in a code fence.
  const lines = text.split('\n').filter((line) => !/^\s*(```|~~~)/.test(line));
  const { start = 0, end = 0 } = tablesIn(lines).at(-1) ?? {};
  const [header = [], ...rows] = lines
    .slice(start, end)
    .filter((line) => line.trim() !== '' && !isRule(line))
    .map((line) => splitRow(line).cells.map(cellText));
  const names = new Set(taken.map((name) => name.toLowerCase()));
  const units = rows.map((cells) => {
    const cell = (name: string): string =>
      cells[header.findIndex((each) => each.toLowerCase() === name)] ?? '';
    const [unit, goal] = [cell('unit'), cell('goal')];
    requireUnitName(unit);
    if (goal === '' || names.has(unit.toLowerCase()))
      throw new UsageError(`${unit} ${goal === '' ? 'has no goal' : 'is taken'}`, 'correct that row');
    names.add(unit.toLowerCase());
    return { unit, goal, after: parseAfter(cell('after')) };
  });
  if (units.length === 0)
    throw new UsageError('there is no table with the columns Unit, Goal and After', 'write one');
  return resolveDependencies(units, taken, 'correct the After column');
}
