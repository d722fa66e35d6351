import { requireProgram } from '../builds.ts';
import { findTaskCalls, staticRun } from '../findings.ts';
import { isTable, parseToml, valueAt, withoutFlags } from '../parse.ts';
import type { Runner } from '../runner.ts';
import { INSTALL_CLIPPY } from './build.ts';
import { buildAfresh, isMember } from './cargo-test.ts';

const CALL = '(?:cargo(?: \\+\\S+)?|CARGO\\)) clippy';

export const clippy: Runner = {
  detect(folder) {
    const manifest = parseToml(folder.read('Cargo.toml'));
    const isSetUp =
      folder.paths.some((path) => /^\.?clippy\.toml$/.test(path)) ||
      [manifest, manifest.workspace].some((table) => valueAt(table, ['lints', 'clippy'])) ||
      findTaskCalls(folder, CALL).length > 0;
    return folder.paths.includes('Cargo.toml') && isSetUp;
  },
  ownArguments(folder) {
    const { workspace } = parseToml(folder.read('Cargo.toml'));
    return findTaskCalls(folder, CALL)[0] ?? (isTable(workspace) ? ['--workspace'] : []);
  },
  covers: (outer, nested) => nested.name === 'clippy' && isMember(outer, nested),
  needsNoSettings: true,
  program: () => 'cargo-clippy',
  install: () => INSTALL_CLIPPY,

  async run(job) {
    requireProgram(clippy, job);
    const args = withoutFlags(job.check.args, /^(?:-q|--quiet|--keep-going)$/, /^--message-format$/);
    const { code, findings } = await buildAfresh(job, ['clippy', '--keep-going'], args);
    return staticRun({ code }, findings);
  },
};
