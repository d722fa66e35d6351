import { relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { LintFinding } from '../core/check-result.ts';
import { isWithin, readStats } from '../os/files.ts';
import { readBlocks } from '../os/lines.ts';
import { splitWords } from '../syntax/shell.ts';
import type { Exit, Folder, RunnerResult, Site } from './runner.ts';

const FINDING = /^(?:vet: )?([^\s:][^:\n]{0,250}):(\d+)(?::\d+)?: +(\S.*)/gm;
const MOST_FINDINGS = 10_000;
const TASK_FILE = /^(?:(?:GNUm|[mM])akefile|\.?[jJ]ustfile|Taskfile\.ya?ml)$/;

/** The `path:line: message` lines of a checker's output, with paths from `cwd`. */
export function readFindingLines({ output }: Exit, site: Site, cwd: string, rule: string): LintFinding[] {
  const findings: LintFinding[] = [];
  for (const block of readBlocks(output)) {
    for (const [, path = '', line, message = ''] of stripVTControlCharacters(block).matchAll(FINDING)) {
      const file = resolve(cwd, path);
      if (!isWithin(site.root, file) || path.includes('\0') || !readStats(file)?.isFile()) continue;
      findings.push({ file: relative(site.root, file), line: Number(line), rule, message });
    }
    // A list that is cut short could hide a new finding among old ones.
    if (findings.length > MOST_FINDINGS) return [];
  }
  return findings;
}

/** A failure with no findings, such as a broken config, is known only by its exit code and its output. */
export function staticRun({ code }: Pick<Exit, 'code'>, findings: LintFinding[] = []): RunnerResult {
  const isExplained = code === 0 || findings.length > 0;
  return { exitCode: code, report: isExplained ? { kind: 'findings', findings } : { kind: 'exit' } };
}

/** The arguments with which the project's tasks call a checker, for each call that is not commented out. */
export function findTaskCalls({ paths, read }: Folder, command: string): string[][] {
  const call = new RegExp(`^[^#\\n]*?\\b${command}\\b([^#;&|>\\n]*)`, 'gm');
  return paths
    .filter((path) => TASK_FILE.test(path))
    .flatMap((path) => [...(read(path) ?? '').matchAll(call)])
    .filter(([line]) => !/\becho\b|--fix/.test(line))
    .map(([, args = '']) => (/[$`{\\]/.test(args) ? [] : splitWords(args)));
}
