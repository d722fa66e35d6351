import { join } from 'node:path';
import { listFolder } from '../../os/files.ts';
import type { Adapter, Site } from '../adapter.ts';
import { djangoCommand } from './django.ts';
import { interpreterOf, PYTHON_ASSETS } from './environment.ts';
import { recordedReport, recording } from './events.ts';
import { INSTALL_PYTHON } from './install.ts';
import { runnerOf } from './project.ts';

export const unittest: Adapter = {
  detect: (folder) => runnerOf(folder) === 'unittest',
  program: interpreterOf,
  install: () => INSTALL_PYTHON,
  runsTestsAlone: true,

  async run(job) {
    const driver = join(PYTHON_ASSETS, 'b3ubot_unittest.py');
    const { code } = await job.exec([interpreterOf(job), driver, ...commandOf(job)], { env: recording(job) });
    return { exitCode: code, report: await recordedReport(job, 'unittest') };
  },
};

function commandOf({ cwd, check: { args } }: Site): string[] {
  const django = djangoCommand(cwd);
  if (django) return [...django, ...args];
  const choosesTests = args.some((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-k');
  return choosesTests ? ['unittest', ...args] : ['unittest', 'discover', ...startFolder(cwd), ...args];
}

/** Discovery enters only packages, so it has to start in a test folder that is none. */
function startFolder(cwd: string): string[] {
  const start = ['tests', 'test'].find((name) => {
    const entries = listFolder(join(cwd, name));
    return entries.length > 0 && !entries.some((entry) => entry.name === '__init__.py');
  });
  const hasOwnTests = listFolder(cwd).some(({ name }) => /^test.*\.py$/.test(name));
  return start && !hasOwnTests ? ['-s', start] : [];
}
