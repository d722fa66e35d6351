import { join, posix } from 'node:path';
import type { LintFinding } from '../../core/check-result.ts';
import { EnvironmentError, errorMessage } from '../../core/errors.ts';
import { firstLine } from '../../core/text.ts';
import { readText } from '../../os/files.ts';
import { listProjectFiles } from '../builds.ts';
import type { Folder, Runner } from '../runner.ts';
import type { CiReader } from './load.ts';
import { loadCiReader } from './load.ts';

/** Whether a lockfile still fits its manifests. It starts no program, so it installs nothing. */
export const lockfile: Runner = {
  program: () => 'git',
  install: () => 'install git',

  async run(job) {
    const { cwd, args } = job.check;
    const [name = ''] = args;
    const read = (path: string): string | undefined => readText(join(job.cwd, path));
    const { sources } = await listProjectFiles(job);
    const paths = sources
      .filter((path) => /(?:^|\/)(?:package\.json|Cargo\.toml)$/.test(path))
      .map((path) => posix.relative(cwd, path));
    const folder = {
      paths: paths.filter((path) => !path.startsWith('../') && read(path) !== undefined),
      read,
    };
    const findings = listFindings(name, folder).map((finding) => ({
      ...finding,
      file: posix.join(cwd, finding.file),
    }));
    return { exitCode: findings.length > 0 ? 1 : 0, report: { kind: 'findings', findings } };
  },
};

function listFindings(name: string, folder: Folder): (LintFinding & { file: string })[] {
  const rule = 'lockfile';
  let compared: ReturnType<CiReader['compareLockfile']>;
  try {
    compared = loadCiReader().compareLockfile(name, folder);
  } catch (error) {
    return [{ file: name, rule, message: `${name} cannot be read: ${firstLine(errorMessage(error))}` }];
  }
  if (!compared)
    throw new EnvironmentError(
      `"${name}" is no lockfile that b3ubot reads`,
      'name one in `args:`, such as package-lock.json',
    );
  const { mismatches, update } = compared;
  return mismatches.map(({ manifest, dependency }) => ({
    file: manifest,
    rule,
    message: `${name} is out of date for ${dependency}: run \`${update}\``,
  }));
}
