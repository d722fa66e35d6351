import * as z from 'zod/mini';
import type { Home } from './home.ts';
import { appendRows, rowHead, rowsFromEnd } from './rows.ts';

const LANDED = 'landed.jsonl';

const landingSchema = z.object({
  ...rowHead,
  uow: z.string(),
  instance: z.string(),
  step: z.string(),
  goal: z.string(),
  branch: z.string(),
  base: z.string(),
  tree: z.string(),
  passes: z.number(),
  repairs: z.number(),
  /** The digest of the frozen evidence. */
  evidence: z.string(),
});

/** A unit lands once, however often its `close` is cut short. */
export function recordLanding(
  home: Home,
  landing: Omit<z.infer<typeof landingSchema>, keyof typeof rowHead>,
): void {
  const landed = [...rowsFromEnd(home, LANDED, landingSchema)];
  if (!landed.some(({ instance }) => instance === landing.instance)) appendRows(home, LANDED, [landing]);
}
