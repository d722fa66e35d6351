import { findProgram } from '../../os/programs.ts';
import type { Adapter, Site } from '../adapter.ts';
import { projectPath, runOwnCommand } from './own-command.ts';

const programOf = ({ check }: Site): string => check.run?.[0] ?? '';

export const command: Adapter = {
  program: (site) => findProgram(programOf(site), projectPath(site), site.cwd) ?? programOf(site),
  install: (site) => `install ${programOf(site)}, or correct \`run:\` in b3ubot.yaml`,
  run: (job) => runOwnCommand(job, [...(job.check.run ?? []), ...job.check.args], job.cwd),
};
