import { join } from 'node:path';
import { listFolder, readStats, readText } from '../../os/files.ts';
import type { Runner, Site } from '../runner.ts';
import { detectRunner } from './detect.ts';
import { findInterpreter, PYTHON_ASSETS } from './environment.ts';
import { prepareRecording, readRecordedReport } from './events.ts';
import { INSTALL_PYTHON } from './install.ts';
import { reachOfEdit } from './test-edits.ts';

export const unittest: Runner = {
  detect: (folder) => detectRunner(folder) === 'unittest',
  commandWords: ['unittest', 'pytest', 'manage.py', 'tox', 'nox'],
  program: findInterpreter,
  install: () => INSTALL_PYTHON,
  runsTestsAlone: true,
  reachOfEdit,

  async run(job) {
    const driver = join(PYTHON_ASSETS, 'b3ubot_unittest.py');
    const { code } = await job.exec([findInterpreter(job), driver, ...chooseCommand(job)], {
      env: prepareRecording(job),
    });
    return { exitCode: code, report: await readRecordedReport(job, 'unittest') };
  },
};

function chooseCommand({ cwd, check: { args } }: Site): string[] {
  const django = findDjangoCommand(cwd);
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

const TEST_SCRIPTS = ['runtests.py', 'run_tests.py', 'tests/runtests.py'];
const STARTS_DJANGO = /\b(?:execute_from_command_line|call_command|get_runner|DiscoverRunner)\b/;
const TEST_SETTINGS = ['tests/settings.py', 'tests/test_settings.py', 'test_settings.py'];

/** How a Django site or a reusable app starts its tests: a script or a module, and its arguments. */
function findDjangoCommand(cwd: string): string[] | undefined {
  const firstThat = (paths: readonly string[], pattern: RegExp): string | undefined =>
    paths.find((path) => pattern.test(readText(join(cwd, path)) ?? ''));
  if (readStats(join(cwd, 'manage.py'))) return ['manage.py', 'test', '--noinput'];

  const script = firstThat(TEST_SCRIPTS, STARTS_DJANGO);
  if (script) return [script];
  if (readStats(join(cwd, 'tests/manage.py'))) return ['tests/manage.py', 'test', '--noinput'];

  const settings = firstThat(TEST_SETTINGS, /^INSTALLED_APPS\b/m)
    ?.replace(/\.py$/, '')
    .replaceAll('/', '.');
  return settings === undefined ? undefined : ['django', 'test', '--noinput', `--settings=${settings}`];
}
