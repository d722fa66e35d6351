import * as z from 'zod/mini';
import type { Loss } from '../model/gate-result.ts';
import type { Home } from './home.ts';
import { appendRows, rowHead, rowsFromEnd } from './rows.ts';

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

export function recordAcceptance(home: Home, uow: string, by: string, losses: readonly Loss[]): void {
  const tests = losses.map(({ key, id, cause, edits }) => ({ key, id, cause, edits }));
  appendRows(home, ACCEPTANCES, [{ uow, by, tests }]);
}

export function acceptedKeys(home: Home): Set<string> {
  const rows = [...rowsFromEnd(home, ACCEPTANCES, acceptanceSchema)];
  return new Set(rows.flatMap(({ tests }) => tests.map(({ key }) => key)));
}
