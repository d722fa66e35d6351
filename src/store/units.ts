import { join } from 'node:path';
import * as z from 'zod/mini';
import { isOpen, type Unit, unitSchema } from '../core/unit.ts';
import { listPaths, readText } from '../os/files.ts';
import { branchFolder, createHome, fileNameFor, type Home } from './home.ts';
import { appendRows, rowHead, rowsFromEnd } from './rows.ts';
import { parseJson, readStored, writeStored } from './stored.ts';

export function unitFile(home: Home, { branch, id }: Pick<Unit, 'branch' | 'id'>): string {
  return join(branchFolder(home, branch), 'units', `${fileNameFor(id)}.json`);
}

export function readUnit(home: Home, branch: string, id: string): Unit | undefined {
  return readStored(unitFile(home, { branch, id }), unitSchema);
}

/** The units of a branch, the one that moved last at the end. */
export function readUnits(home: Home, branch: string): Unit[] {
  const folder = join(branchFolder(home, branch), 'units');
  const lastMove = (unit: Unit): number => Date.parse(unit.moves.at(-1)?.at ?? '') || 0;
  return listUnitFiles(folder)
    .flatMap((path) => readStored(path, unitSchema) ?? [])
    .sort((a, b) => lastMove(a) - lastMove(b));
}

/** The units of every branch, one that is gone too. A file that cannot be read is its own branch's trouble. */
export function readAllUnits(home: Home): Unit[] {
  return readUnitTexts(home).flatMap(parseUnit);
}

/** The open ones of those. The many that have ended are not parsed. */
export function readOpenUnits(home: Home): Unit[] {
  const mayBeOpen = (text: string): boolean => !/^ "state": "(?:CLOSED|ABANDONED)"/m.test(text);
  return readUnitTexts(home).filter(mayBeOpen).flatMap(parseUnit).filter(isOpen);
}

function readUnitTexts(home: Home): string[] {
  return listPaths(join(home.own, 'branches'))
    .flatMap((branch) => listUnitFiles(join(branch, 'units')))
    .map((path) => readText(path) ?? '');
}

function parseUnit(text: string): Unit[] {
  const unit = unitSchema.safeParse(parseJson(text)).data;
  return unit ? [unit] : [];
}

function listUnitFiles(folder: string): string[] {
  return listPaths(folder).filter((path) => path.endsWith('.json'));
}

export function saveUnit(home: Home, unit: Unit): void {
  createHome(home);
  writeStored(unitFile(home, unit), unit);
}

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
