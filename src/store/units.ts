import { join } from 'node:path';
import { type Unit, unitSchema } from '../model/unit.ts';
import { listFolder } from '../system/files.ts';
import { branchFolder, createHome, fileNameFor, type Home } from './home.ts';
import { readStored, writeStored } from './stored.ts';

export function unitFile(home: Home, { branch, id }: Pick<Unit, 'branch' | 'id'>): string {
  return join(branchFolder(home, branch), 'units', `${fileNameFor(id)}.json`);
}

export function readUnit(home: Home, branch: string, id: string): Unit | undefined {
  return readStored(unitFile(home, { branch, id }), unitSchema);
}

/** The units of a branch, the one that moved last at the end. */
export function unitsOn(home: Home, branch: string): Unit[] {
  const folder = join(branchFolder(home, branch), 'units');
  const lastMove = (unit: Unit): number => Date.parse(unit.moves.at(-1)?.at ?? '') || 0;
  return listFolder(folder)
    .filter(({ name }) => name.endsWith('.json'))
    .flatMap(({ name }) => readStored(join(folder, name), unitSchema) ?? [])
    .sort((a, b) => lastMove(a) - lastMove(b));
}

export function saveUnit(home: Home, unit: Unit): void {
  createHome(home);
  writeStored(unitFile(home, unit), unit);
}
