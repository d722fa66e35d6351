import { join } from 'node:path';
import { checkEnvironment } from '../../checks/environment.ts';
import type { Lab } from '../../checks/lab.ts';
import type { Config } from '../../model/config.ts';
import { newRunId } from '../../store/egress.ts';
import { processScratch } from '../../workspace/scratch/area.ts';
import type { Session } from '../session.ts';

/** A lab whose logs go to one new folder of the data home. */
export function openLab({ workspace, shell, spawn, mask, emit }: Session, config: Config): Lab {
  let logs: string | undefined;
  let runs = 0;
  return {
    workspace,
    shell,
    env: checkEnvironment(shell, config.env ?? []),
    bench: { spawn, mask, allow: config.allow ?? [], tmp: processScratch(workspace) },
    seenAround: new Map(),
    begin({ name }, purpose) {
      emit({ kind: 'run-started', check: name, purpose });
      logs ??= join(workspace.home.own, 'logs', newRunId());
      return join(logs, `${++runs}-${name.replace(/[^\w@.-]+/g, '_').slice(0, 60)}.${purpose}.log`);
    },
  };
}
