import { dirname, join } from 'node:path';
import type { LintFinding } from '../../core/check-result.ts';
import { readText } from '../../os/files.ts';
import { readReport } from '../command/junit.ts';
import { findUp, listChangedFiles } from '../paths.ts';
import type { Job, Runner } from '../runner.ts';
import { readManifest } from './project.ts';

type Dialect = 'module' | 'commonjs';

const MODULE_SYNTAX = /^\s*(?:import\s*[\w{*'"]|export\b\s*[\w{*])/m;

const SCRIPT = /\.[cm]?js$/i;

export const nodeCheck: Runner = {
  program: () => 'node',
  install: () => 'install Node.js',
  checksChanged: SCRIPT,
  async run(job) {
    const files = listChangedFiles(job, SCRIPT);
    const findings: LintFinding[] = [];
    let checked = 0;
    for (const file of files) {
      const source = (readText(join(job.root, file)) ?? '').replace(/^\uFEFF/, '');
      const finding = await syntaxError(job, file, source);
      if (finding && needsCompiler(source, finding)) continue;
      checked++;
      if (finding) findings.push(finding);
    }
    if (checked > 0) return { exitCode: findings.length > 0 ? 1 : 0, report: { kind: 'findings', findings } };
    const reason = `no ${files.length > 0 ? 'plain ' : ''}JavaScript file changed`;
    return { exitCode: 0, report: { kind: 'vacuous', reason } };
  },
};

/** The source goes in on stdin with its dialect named: `node --check FILE` passes any broken ES module. */
async function syntaxError(job: Job, file: string, input: string): Promise<LintFinding | undefined> {
  const errors: string[] = [];
  for (const dialect of guessDialects(job.root, file, input)) {
    const { code, output } = await job.exec(['node', `--input-type=${dialect}`, '--check'], { input });
    if (code === 0) return undefined;
    errors.push(readReport(output) ?? '');
  }
  const [error = ''] = errors;
  const line = Number(/^\[stdin\]:(\d+)/m.exec(error)?.[1]) || undefined;
  return { file, line, rule: 'SyntaxError', message: /^\w*Error: (.*)/m.exec(error)?.[1] ?? error };
}

/** The likeliest first. A bundler takes either in a `.js` file. */
function guessDialects(root: string, file: string, source: string): Dialect[] {
  if (/\.cjs$/i.test(file)) return ['commonjs'];
  const manifest = findUp({ root, cwd: dirname(join(root, file)) }, 'package.json');
  if (/\.mjs$/i.test(file) || (manifest && readManifest(dirname(manifest)).type === 'module'))
    return ['module'];
  return MODULE_SYNTAX.test(source) ? ['module', 'commonjs'] : ['commonjs', 'module'];
}

/** Whether Node stumbled on JSX, Flow or a decorator, which are not its to judge. */
function needsCompiler(source: string, { line = 0, message }: LintFinding): boolean {
  if (/^(?:<{7}|>{7}) /m.test(source)) return false;
  if (message === "Unexpected token '<'") return /<\/[\w.]*>|\/>/.test(source);
  return /^\s*(?:\/\/|\/?\*+).*@flow\b/m.test(source) || /^\s*@\w/.test(source.split('\n')[line - 1] ?? '');
}
