import * as z from 'zod/mini';
import type { Finding, Resolution } from '../model/review/findings.ts';
import type { Review } from '../model/review/review.ts';
import { raisedSchema, resolutionSchema } from '../model/review/schemas.ts';
import type { Home } from './home.ts';
import { appendRows, rowHead, rowsFromEnd } from './rows.ts';

const FINDINGS = 'findings.jsonl';

const head = { ...rowHead, uow: z.string(), review: z.string() };
const rowSchema = z.discriminatedUnion('op', [
  z.object({ ...head, op: z.literal('add'), ...raisedSchema.shape }),
  z.object({ ...head, op: z.literal('resolve'), id: z.string(), ...resolutionSchema.shape }),
]);

export function appendFindings(home: Home, review: Review, findings: readonly Finding[]): void {
  const rows = findings.map((finding) => ({ uow: review.unit, review: review.id, op: 'add', ...finding }));
  if (rows.length > 0) appendRows(home, FINDINGS, rows);
}

export function appendResolution(home: Home, review: Review, id: string, resolution: Resolution): void {
  appendRows(home, FINDINGS, [{ uow: review.unit, review: review.id, op: 'resolve', id, ...resolution }]);
}

/** A review's findings, oldest first, each with its latest resolution. */
export function findingsIn(home: Home, review: Review): Finding[] {
  if (review.rounds === 0) return [];
  const rows = [...rowsFromEnd(home, FINDINGS, rowSchema)].filter((row) => row.review === review.id);
  return rows
    .filter(({ op }) => op === 'add')
    .reverse()
    .map((row) => {
      const resolved = rows.find(({ op, id }) => op === 'resolve' && id === row.id);
      return { ...raisedSchema.parse(row), resolution: resolved && resolutionSchema.parse(resolved) };
    });
}
