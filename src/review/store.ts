import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Finding, Resolution, Review } from '../core/review.ts';
import { raisedSchema, resolutionSchema, reviewSchema } from '../core/review.ts';
import { listFolder } from '../os/files.ts';
import { branchFolder, createHome, fileNameFor, type Home } from '../store/home.ts';
import { appendRows, rowHead, rowsFromEnd } from '../store/rows.ts';
import { readStored, writeStored } from '../store/stored.ts';

/** A hooked agent leaves a review for each turn, and only recent ones can still be open. */
const RECENT = 20;

function reviewsFolder(home: Home, branch: string, unit: string): string {
  return join(branchFolder(home, branch), 'reviews', fileNameFor(unit));
}

/** The recent reviews of a unit on a branch, oldest first. */
export function readReviews(home: Home, branch: string, unit: string): Review[] {
  const folder = reviewsFolder(home, branch, unit);
  return listFolder(folder)
    .flatMap(({ name }) => (name.endsWith('.json') ? name : []))
    .sort()
    .slice(-RECENT)
    .flatMap((name) => readStored(join(folder, name), reviewSchema) ?? []);
}

export function saveReview(home: Home, branch: string, review: Review): void {
  createHome(home);
  writeStored(join(reviewsFolder(home, branch, review.unit), `${review.id}.json`), review);
}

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
export function readReviewFindings(home: Home, review: Review): Finding[] {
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
