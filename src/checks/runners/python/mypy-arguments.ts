import { join } from 'node:path';
import { entryAt, listFolder, readText } from '../../../system/files.ts';
import type { Site } from '../../adapter.ts';

const CONFIGS = ['mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg'];
const SECTION = /^\[(?:tool\.)?mypy\].*\n((?:(?!\[).*\n?)*)/m;
const TASK_FILES = [
  'Makefile',
  'justfile',
  'tox.ini',
  'tox.toml',
  'pyproject.toml',
  'setup.cfg',
  'noxfile.py',
];
const TASK_FOLDERS = ['scripts', '.github/workflows'];
const CALL = /^(?!.*\binstall )[^#\n]*?(?<![\w.-])mypy["',]* +([^=\s].*)/gm;
const MODULE_FLAG = /^(-[pm]|--package|--module)$/;
/** Those that take no value and change only what is reported. */
const PLAIN_FLAG =
  /^--(strict|ignore-missing|(dis)?allow-|warn-|check-|explicit-|namespace-|no-(implicit|strict|warn))[\w-]*$/;

/** The check's own arguments, with what to check added where neither they nor mypy's config say. */
export function mypyArguments({ cwd, check: { args } }: Site): string[] {
  if (targetsAmong(args, cwd).length > 0 || configNamesTargets(cwd)) return args;
  return [...args, ...(projectsOwnCall(cwd) ?? usualTargets(cwd))];
}

function read(cwd: string, name: string): string {
  return (readText(join(cwd, name)) ?? '').replaceAll('\r', '');
}

function configNamesTargets(cwd: string): boolean {
  const section = CONFIGS.map((name) => SECTION.exec(read(cwd, name))?.[1]).find(
    (text) => text !== undefined,
  );
  return /^\s*(files|packages|modules)\s*=/m.test(section ?? '');
}

function targetsAmong(words: readonly string[], cwd: string): string[] {
  return words.flatMap((word, index) => {
    const flag = words[index - 1] ?? '';
    if (MODULE_FLAG.test(flag)) return [flag, word];
    const entry = word && !/^--(config-file|exclude)$/.test(flag) ? entryAt(join(cwd, word)) : undefined;
    return entry && (entry.isDirectory() || /\.pyi?$/.test(word)) ? [word] : [];
  });
}

/** The first call of mypy, among the project's tasks, that says what to check. */
function projectsOwnCall(cwd: string): string[] | undefined {
  const scripts = TASK_FOLDERS.flatMap((folder) =>
    listFolder(join(cwd, folder)).map(({ name }) => join(folder, name)),
  );
  for (const name of [...TASK_FILES, ...scripts]) {
    for (const [, rest = ''] of read(cwd, name).matchAll(CALL)) {
      const words = rest.replace(/(&&|[;|#]).*/, '').match(/[\w./=-]{1,200}/g) ?? [];
      const targets = targetsAmong(words, cwd);
      if (targets.length > 0) return [...words.filter((word) => PLAIN_FLAG.test(word)), ...targets];
    }
  }
  return undefined;
}

function usualTargets(cwd: string): string[] {
  if (entryAt(join(cwd, 'src'))) return ['src'];
  const packages = listFolder(cwd)
    .filter((entry) => entry.isDirectory() && !/^(tests?|docs?|examples?|benchmarks?)$/.test(entry.name))
    .map(({ name }) => name)
    .filter((name) => entryAt(join(cwd, name, '__init__.py')));
  const modules = listFolder(cwd)
    .map(({ name }) => name)
    .filter((name) => /^(?!setup\.|noxfile\.|conftest\.)\w+\.py$/.test(name));
  return packages.length > 0 ? [...packages, ...modules] : ['.'];
}
