import type { Adapter } from '../adapter.ts';
import { interpreterOf } from './environment.ts';
import { recordedReport, recording } from './events.ts';
import { installCommand } from './install.ts';
import { runnerOf } from './project.ts';
import { impostorOf, requireTool, runTool } from './tool.ts';

export const pytest: Adapter = {
  detect: (folder) => runnerOf(folder) === 'pytest',
  program: interpreterOf,
  install: (site) => installCommand(site, 'pytest'),
  preflight: (job) => requireTool(job, 'pytest'),
  runsTestsAlone: true,

  async run(job) {
    const impostor = impostorOf('pytest', job);
    if (impostor) return { exitCode: 1, report: { kind: 'tests', tests: [], problem: impostor.message } };

    const args = ['-p', 'b3ubot_pytest', '--continue-on-collection-errors', ...job.check.args];
    const { code } = await runTool(job, 'pytest', args, { env: recording(job) });
    return { exitCode: code, report: await recordedReport(job, 'pytest') };
  },
};
