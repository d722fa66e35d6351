import { isAbsolute, resolve } from 'node:path';
import { CONFIG_FILE } from '../core/config/schema.ts';
import { tolerating } from '../core/errors.ts';
import { readStats } from '../os/files.ts';
import { type Kind, settingPath } from './kind.ts';
import { programReadiness, runProgram } from './program.ts';
import { showActivity } from './progress.ts';

/** Any program that reads a prompt on stdin and edits the folder that it is started in. */
export const command: Kind = {
  takes: ['args', 'env', 'timeout'],
  readiness: (setup) => programReadiness(setup, setup.settings.command?.[0] ?? ''),
  create: (setup) => ({
    name: setup.name,
    label: setup.name,
    leftovers: [],
    call: (request) =>
      runProgram(setup, request, {
        argv: [...(setup.settings.command ?? []), ...(setup.settings.args ?? [])].map((word, index) =>
          index === 0 && !word.includes('/') ? word : reachable(word, setup.workspace, request.folder),
        ),
        install: `install it, or correct ${settingPath(setup, 'command')} in ${CONFIG_FILE}`,
        onLine: (line) => showActivity(request, line),
      }),
  }),
};

/** A script that is ignored, or lies beside the workspace, is not in the copy: it is run from where it is. */
function reachable(word: string, workspace: string, copy: string): string {
  const hasFile = (root: string): boolean =>
    tolerating(['ENAMETOOLONG', 'EACCES'], () => readStats(resolve(root, word)))?.isDirectory() === false;
  return !isAbsolute(word) && hasFile(workspace) && !hasFile(copy) ? resolve(workspace, word) : word;
}
