import { join } from 'node:path';
import { listFolder, readStats, readText } from '../../os/files.ts';
import type { Folder, Site } from '../adapter.ts';
import { ownCalls, targetsAmong } from './own-call.ts';

const CONFIGS = ['mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg'];
const SECTION = /^\[(?:tool\.)?mypy\].*\n((?:(?!\[).*\n?)*)/m;
/** Those that take no value and change only what is reported. */
const PLAIN_FLAG =
  /^--(strict|ignore-missing|(dis)?allow-|warn-|check-|explicit-|namespace-|no-(implicit|strict|warn))[\w-]*$/;

/** From the first call of mypy, among the project's tasks, that says what to check. */
export function ownMypyArguments(folder: Folder): string[] {
  if (configNamesTargets(folder.read)) return [];
  const call = ownCalls(folder, 'mypy').find(({ targets }) => targets.length > 0);
  return call ? [...call.words.filter((word) => PLAIN_FLAG.test(word)), ...call.targets] : [];
}

/** The check's own arguments, with what to check added where neither they nor mypy's config say. */
export function mypyArguments({ cwd, check: { args } }: Site): string[] {
  const isCheckable = (path: string): boolean =>
    readStats(join(cwd, path, /\.pyi?$/.test(path) ? '' : '/')) !== undefined;
  const hasTargets =
    targetsAmong(args, isCheckable).length > 0 || configNamesTargets((name) => readText(join(cwd, name)));
  return hasTargets ? args : [...args, ...usualTargets(cwd)];
}

function configNamesTargets(read: Folder['read']): boolean {
  const sections = CONFIGS.map((name) => SECTION.exec(read(name)?.replaceAll('\r', '') ?? '')?.[1]);
  return /^\s*(files|packages|modules)\s*=/m.test(sections.find((text) => text !== undefined) ?? '');
}

function usualTargets(cwd: string): string[] {
  if (readStats(join(cwd, 'src'))) return ['src'];
  const packages = listFolder(cwd)
    .filter((entry) => entry.isDirectory() && !/^(tests?|docs?|examples?|benchmarks?)$/.test(entry.name))
    .map(({ name }) => name)
    .filter((name) => readStats(join(cwd, name, '__init__.py')));
  const modules = listFolder(cwd)
    .map(({ name }) => name)
    .filter((name) => /^(?!setup\.|noxfile\.|conftest\.)\w+\.py$/.test(name));
  return packages.length > 0 ? [...packages, ...modules] : ['.'];
}
