import { builtInTier } from '../../core/check.ts';
import { tableAt, toList } from '../parse.ts';
import { leadsTo } from '../paths.ts';
import type { Folder, Runner } from '../runner.ts';
import { detectRunner } from './detect.ts';
import { findInterpreter } from './environment.ts';
import { prepareRecording, readRecordedReport } from './events.ts';
import { installCommand } from './install.ts';
import { findShadowingFile, requireTool, runTool } from './run-tool.ts';
import { findSection } from './settings.ts';
import { reachOfEdit } from './test-edits.ts';

export const pytest: Runner = {
  detect: (folder) => detectRunner(folder) === 'pytest',
  // It would collect the tests of the subprojects too, which run from their own folders.
  ownArguments: (_, nestedSuites) => nestedSuites.map((path) => `--ignore=${path}`),
  covers: (outer, { name, path }) => builtInTier(name) === 'T1' && collectsFrom(outer, path),
  commandWords: ['pytest', 'py.test', 'tox', 'nox'],
  program: findInterpreter,
  install: (site) => installCommand(site, 'pytest'),
  preflight: (job) => requireTool(job, 'pytest'),
  runsTestsAlone: true,
  listsTests: true,
  reachOfEdit,

  async run(job) {
    const impostor = findShadowingFile('pytest', job);
    if (impostor) return { exitCode: 1, report: { kind: 'tests', tests: [], problem: impostor.message } };

    const args = ['-p', 'b3ubot_pytest', '--continue-on-collection-errors', ...job.check.args];
    const { code } = await runTool(job, 'pytest', args, { env: prepareRecording(job) });
    return { exitCode: code, report: await readRecordedReport(job, 'pytest') };
  },
};

function collectsFrom({ paths, read }: Folder, folder: string): boolean {
  const own = ['pytest.ini', 'pytest.toml'].find((name) => paths.includes(name));
  const section = findSection(read, own ? [own] : ['pyproject.toml', 'tox.ini', 'setup.cfg'], 'pytest');
  if (!own && !section) return false;
  const { norecursedirs, addopts, testpaths } = { ...section, ...tableAt(section, ['ini_options']) };
  const ignored = [
    ...toList(addopts)
      .join(' ')
      .matchAll(/--ignore[= ]["']?([^\s"']+)/g),
  ].map(([, path = '']) => path);
  if (leadsTo([...toList(norecursedirs), ...ignored], folder)) return false;
  return toList(testpaths).length === 0 || leadsTo(toList(testpaths), folder);
}
