import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Finding, Resolution, Review, Sighting } from '../core/review.ts';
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
  z.object({ ...head, op: z.enum(['add', 'repeat']), ...raisedSchema.shape }),
  z.object({ ...head, op: z.literal('resolve'), id: z.string(), ...resolutionSchema.shape }),
]);

/** One with the id of a known finding is a repeat of it. */
export function appendSightings(
  home: Home,
  review: Review,
  known: readonly Finding[],
  sightings: readonly Sighting[],
): void {
  const rows = sightings.map((seen) => {
    const op = known.some(({ id }) => id === seen.id) ? 'repeat' : 'add';
    return { uow: review.unit, review: review.id, op, ...seen };
  });
  if (rows.length > 0) appendRows(home, FINDINGS, rows);
}

export function appendResolutions(
  home: Home,
  review: Review,
  ids: readonly string[],
  resolution: Resolution,
): void {
  const rows = ids.map((id) => ({ uow: review.unit, review: review.id, op: 'resolve', id, ...resolution }));
  if (rows.length > 0) appendRows(home, FINDINGS, rows);
}

/** A review's findings, oldest first, each with its latest resolution. One that is seen again after its fix has none. */
export function readReviewFindings(home: Home, review: Review): Finding[] {
  if (review.rounds === 0) return [];
  const rows = [...rowsFromEnd(home, FINDINGS, rowSchema)].filter((row) => row.review === review.id);
  const findings = new Map<string, Finding>();
  for (const row of rows.reverse()) {
    const finding = findings.get(row.id);
    if (row.op === 'add') findings.set(row.id, { ...raisedSchema.parse(row), repeats: [] });
    if (!finding) continue;
    if (row.op === 'resolve') finding.resolution = resolutionSchema.parse(row);
    if (row.op !== 'repeat') continue;
    finding.repeats.push(raisedSchema.parse(row));
    if (finding.resolution?.status === 'fixed') finding.resolution = undefined;
  }
  return [...findings.values()];
}
