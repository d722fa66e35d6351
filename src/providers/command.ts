import { join } from 'node:path';
import { CONFIG_FILE } from '../core/config/schema.ts';
import { readStats } from '../os/files.ts';
import { limitError } from './errors.ts';
import type { Kind, Setup } from './kind.ts';
import { settingPath } from './kind.ts';
import {
  exitError,
  hasSucceeded,
  lastWords,
  programReadiness,
  readTail,
  resolveCommand,
  runProgram,
} from './program.ts';
import { showActivity } from './progress.ts';
import type { ProviderReply, Request } from './provider.ts';
import { NO_REASON, parseReply } from './provider.ts';

/** `EX_TEMPFAIL` of sysexits.h. */
const USAGE_LIMIT_EXIT = 75;

/** Any program that reads a prompt on stdin and edits the folder that it is started in. */
export const command: Kind = {
  takes: ['args', 'env', 'timeout'],
  readiness: (setup) => programReadiness(setup, setup.settings.command?.[0] ?? ''),
  create: (setup) => ({
    name: setup.name,
    label: setup.name,
    leftovers: [],
    call: (request) => runCommand(setup, request),
  }),
};

async function runCommand(setup: Setup, request: Request): Promise<ProviderReply> {
  const { command = [], args = [] } = setup.settings;
  const giveUp = join(request.tmp, 'give-up');
  const result = await runProgram(setup, request, {
    argv: resolveCommand([...command, ...args], setup, request),
    env: { B3UBOT_GIVE_UP: giveUp },
    input: request.prompt,
    install: `install it, or correct ${settingPath(setup, 'command')} in ${CONFIG_FILE}`,
    onLine: (line) => showActivity(request, line),
  });
  const { ending, stdout, stderr } = result;
  // A script that gives up often exits 1 as well.
  if (ending.kind === 'exited' && readStats(giveUp)?.isFile()) {
    return { text: stdout, gaveUp: readTail(giveUp).trim() || NO_REASON };
  }
  if (hasSucceeded(result)) return parseReply(stdout);
  const said = lastWords(request, `${stdout.trimEnd()}\n${stderr}`);
  if (ending.kind === 'exited' && ending.code === USAGE_LIMIT_EXIT) throw limitError(setup, said);
  throw exitError(setup, ending, said);
}
