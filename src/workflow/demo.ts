import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { packagePath } from '../system/assets.ts';
import { remove } from '../system/files.ts';
import { Git } from '../system/git.ts';
import { scratchArea } from '../workspace/scratch/area.ts';
import { draft } from './draft.ts';
import { execute } from './execute.ts';
import { currentUnit, requireUnit } from './find-unit.ts';
import type { Ports } from './ports.ts';
import { ratify } from './ratify.ts';
import type { Judgement } from './result.ts';
import { withSession } from './session.ts';
import { verify } from './verify.ts';

const GOAL = 'a bill is split into shares that add up to it';

/** The real engine on a bundled project, with scripted replies in place of a model. It leaves nothing behind. */
export async function demo(ports: Ports): Promise<Judgement> {
  const folder = mkdtempSync(join(tmpdir(), 'b3ubot-demo-'));
  const PATH = [dirname(process.execPath), ports.shell.PATH].join(delimiter);
  const shell = { PATH, HOME: ports.shell.HOME, B3UBOT_MOCK: packagePath('assets/demo/replies.yaml') };
  const announce = (command: string): void => ports.emit({ kind: 'heading', text: `$ b3ubot ${command}` });
  const leftovers = [folder];
  try {
    cpSync(packagePath('assets/demo/project'), folder, { recursive: true });
    await new Git().run(['init', '--quiet', '--template='], { cwd: folder });
    return await withSession(
      [],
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
