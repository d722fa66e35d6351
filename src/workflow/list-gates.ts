import { realpathSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { inRunningOrder } from '../graph/verification.ts';
import { Refusal } from '../model/problem.ts';
import { takeSnapshot } from '../workspace/snapshot.ts';
import { readConfig } from './config.ts';
import { currentUnit } from './find-unit.ts';
import { type GateSet, noGatesFound, stepGates, workspaceGates } from './gates.ts';
import type { Session } from './session.ts';
import { readStep } from './step.ts';

export interface GateList extends GateSet {
  /** Where they come from. */
  source: string;
}

/** The gates of a step file; else of the current unit; else of the workspace. Nothing is run. */
export async function listGates(session: Session, file: string | undefined): Promise<GateList> {
  const { workspace } = session;
  const config = readConfig(workspace);
  const { tree } = await takeSnapshot(workspace);
  const path = file === undefined ? currentUnit(session)?.step : relative(workspace.root, file);
  if (path !== undefined)
    return { source: path, ...stepGates(workspace, readStep(workspace, path), config, tree) };
  const gates = inRunningOrder(workspaceGates(workspace, config, tree));
  if (gates.length === 0) throw noGatesFound(workspace);
  return { source: config.checks ? 'b3ubot.yaml' : 'detection', gates, narrative: [] };
}

/** The file that a word names. A folder, or what may be a unit's name, gives `undefined`. */
export function stepFileNamed(word: string): string | undefined {
  const stats = statSync(word, { throwIfNoEntry: false });
  if (stats) return stats.isDirectory() ? undefined : realpathSync(word);
  if (!/\/|\.(txt|md)$/i.test(word)) return undefined;
  throw new Refusal(`there is no file ${word}`, 'b3ubot gates steps/step.1.txt');
}
