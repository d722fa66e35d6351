import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import type { FileFilter } from '../../core/check.ts';
import { listFolder, readStats } from '../../os/files.ts';
import { isExecutable } from '../../os/programs.ts';
import { listProjectFiles } from '../builds.ts';
import type { Job } from '../runner.ts';
import { matchesPattern } from './command.ts';

/** pre-commit's names for kinds of file, where that is not just the ending. */
const ENDINGS: Record<string, string> = {
  python: 'py',
  yaml: 'ya?ml',
  markdown: 'md',
  javascript: '[cm]?js',
  ts: '[cm]?ts',
  shell: '(?:ba|z)?sh',
  bash: 'bash|sh',
  rust: 'rs',
  ruby: 'rb',
  c: '[ch]',
  'c++': 'cc|[ch]pp|[ch]xx|hh?',
  jupyter: 'ipynb',
};

/** The job with its globs expanded and its hook's files added, or nothing if a hook has no file to look at. */
export async function completeArguments(job: Job): Promise<Job | undefined> {
  const { ci, run, args } = job.check;
  const expand = (word: string): string[] => {
    const paths = ci?.globs?.includes(word) ? expandGlob(job.cwd, word) : [];
    return paths.length > 0 ? paths : [word];
  };
  const filter = ci?.files;
  const files = filter
    ? (await listProjectFiles(job)).sources.filter((path) => isChosen(path, filter, job.root))
    : [];
  if (filter && files.length === 0) return undefined;
  const named = files.map((path) => (path.startsWith('-') ? `./${path}` : path));
  return {
    ...job,
    check: { ...job.check, run: run?.flatMap(expand), args: [...args.flatMap(expand), ...named] },
  };
}

/** As `sh` does, to which `**` is only `*`. */
function expandGlob(cwd: string, glob: string): string[] {
  const found = glob.split('/').reduce(
    (starts, part) =>
      starts.flatMap((start) => {
        if (!/[*?]/.test(part)) return `${start}${part}/`;
        const names = listFolder(join(cwd, start)).map(({ name }) => name);
        return names
          .filter((name) => picomatch.isMatch(name, part))
          .sort()
          .map((name) => `${start}${name}/`);
      }),
    [''],
  );
  return found.map((path) => path.slice(0, -1)).filter((path) => existsSync(join(cwd, path)));
}

function isChosen(
  path: string,
  { include, exclude, types, excludedTypes }: FileFilter,
  root: string,
): boolean {
  const file = join(root, path);
  const isOfType = (type: string): boolean => {
    if (type === 'text' || type === 'binary')
      return readFileSync(file).subarray(0, 1024).includes(0) === (type === 'binary');
    if (type === 'executable') return isExecutable(file);
    return type === 'file' || new RegExp(`\\.(?:${ENDINGS[type] ?? type.replace(/\W/g, '')})$`).test(path);
  };
  const matches = (pattern: string): boolean => matchesPattern(fromPython(pattern), path);
  return (
    include.every(matches) &&
    !exclude.some(matches) &&
    readStats(file)?.isFile() === true &&
    types.every((anyOf) => anyOf.some(isOfType)) &&
    !excludedTypes.some(isOfType)
  );
}

/** Long patterns are often written in Python's verbose mode. */
function fromPython(pattern: string): string {
  const text = pattern.trim();
  return text.includes('(?x)') ? text.replace('(?x)', '').replace(/(?<!\\)(?:#.*|\s)/g, '') : text;
}
