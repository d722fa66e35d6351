import { relative, resolve } from 'node:path';
import { inRunningOrder } from '../graph/verification.ts';
import { Refusal } from '../model/problem.ts';
import { entryAt } from '../system/files.ts';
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
export function listGates(session: Session, file: string | undefined): GateList {
  const { workspace, cwd } = session;
  if (file !== undefined && !entryAt(resolve(cwd, file))) throw new Refusal(`there is no file ${file}`, 'b3ubot gates steps/step.1.txt');
  const config = readConfig(workspace);
  const { tree } = takeSnapshot(workspace);
  const path = file === undefined ? currentUnit(session)?.step : relative(workspace.root, resolve(cwd, file));
  if (path !== undefined) return { source: path, ...stepGates(workspace, readStep(workspace, path), config, tree) };
  const gates = inRunningOrder(workspaceGates(workspace, config, tree));
  if (gates.length === 0) throw noGatesFound();
  return { source: config.checks ? 'b3ubot.yaml' : 'detection', gates, narrative: [] };
}
