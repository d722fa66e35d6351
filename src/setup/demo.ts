import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { VerifyResult } from '../core/result.ts';
import { packagePath, remove } from '../os/files.ts';
import { Git } from '../os/git.ts';
import { scratchArea } from '../repo/scratch/area.ts';
import { locateWorkspace } from '../repo/workspace.ts';
import type { Ports } from '../session/events.ts';
import { withSession } from '../session/session.ts';
import { draft } from '../units/draft.ts';
import { execute } from '../units/execute.ts';
import { currentUnit, requireUnit } from '../units/find-unit.ts';
import { ratify } from '../units/ratify.ts';
import { verify } from '../units/verify.ts';

const GOAL = 'a bill is split into shares that add up to it';

/** The real engine on a bundled project, with scripted replies in place of a model. It leaves nothing behind. */
export async function demo(ports: Ports): Promise<VerifyResult> {
  const folder = mkdtempSync(join(tmpdir(), 'b3ubot-demo-'));
  const PATH = [dirname(process.execPath), ports.shell.PATH].join(delimiter);
  const shell = { PATH, HOME: ports.shell.HOME, B3UBOT_MOCK: packagePath('assets/demo/replies.yaml') };
  const announce = (command: string): void => ports.emit({ kind: 'heading', text: `$ b3ubot ${command}` });
  const leftovers = [folder];
  try {
    cpSync(packagePath('assets/demo/project'), folder, { recursive: true });
    await new Git().run(['init', '--quiet', '--template='], { cwd: folder });
    return await withSession(
      { workspace: await locateWorkspace(folder, undefined) },
      { yes: true, provider: 'mock', goal: GOAL },
      { ...ports, shell, cwd: folder },
      async (session) => {
        leftovers.push(scratchArea(session.workspace));
        announce(`draft -m "${GOAL}"`);
        await draft(session);
        announce('ratify --yes');
        await ratify(session, requireUnit(currentUnit(session)));
        announce('execute --yes');
        await execute(session, requireUnit(currentUnit(session)));
        announce('verify --yes');
        const judgement = await verify(session, currentUnit(session));
        return { ...judgement, next: 'in a repository of your own: b3ubot verify --yes' };
      },
    );
  } finally {
    leftovers.forEach(remove);
  }
}
