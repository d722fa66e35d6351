import { join } from 'node:path';
import type { Review } from '../model/review/review.ts';
import { reviewSchema } from '../model/review/schemas.ts';
import { listFolder } from '../system/files.ts';
import { branchFolder, createHome, fileNameFor, type Home } from './home.ts';
import { readStored, writeStored } from './stored.ts';

/** A hooked agent leaves a review for each turn, and only recent ones can still be open. */
const RECENT = 20;

function folderOf(home: Home, branch: string, unit: string): string {
  return join(branchFolder(home, branch), 'reviews', fileNameFor(unit));
}

/** The recent reviews of a unit on a branch, oldest first. */
export function reviewsOf(home: Home, branch: string, unit: string): Review[] {
  const folder = folderOf(home, branch, unit);
  return listFolder(folder)
    .flatMap(({ name }) => (name.endsWith('.json') ? name : []))
    .sort()
    .slice(-RECENT)
    .flatMap((name) => readStored(join(folder, name), reviewSchema) ?? []);
}

export function saveReview(home: Home, branch: string, review: Review): void {
  createHome(home);
  writeStored(join(folderOf(home, branch, review.unit), `${review.id}.json`), review);
}
