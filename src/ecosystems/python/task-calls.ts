import { posix } from 'node:path';
import type { Folder } from '../runner.ts';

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
const MODULE_FLAG = /^(-[pm]|--package|--module)$/;
const FLAG_WITH_PATH = /^--(config(-file)?|(extend-)?exclude)$/;

export interface ToolCall {
  words: string[];
  /** The words that say what to check. */
  targets: string[];
}

/** The calls of a tool in the project's tasks, most telling first. `command` is a pattern, such as `ruff +check`. */
export function ownCalls(folder: Folder, command: string): ToolCall[] {
  const call = new RegExp(
    `^(?!.*\\binstall )[^#\\n]*?(?<![\\w.-])${command}["',]*(?: +([^=\\s].*)|[ )]*$)`,
    'gm',
  );
  const tasks = [
    ...TASK_FILES.filter((name) => folder.paths.includes(name)),
    ...TASK_FOLDERS.flatMap((name) => folder.paths.filter((path) => posix.dirname(path) === name)),
  ];
  const isCheckable = (word: string): boolean => {
    const inside = posix.join(word, '/');
    if (/\.pyi?$/.test(word)) return folder.paths.includes(posix.normalize(word));
    return inside === './' || folder.paths.some((path) => path.startsWith(inside));
  };
  return tasks
    .flatMap((name) => [...(folder.read(name) ?? '').matchAll(call)])
    .map(([, rest = '']) => {
      const words: string[] = rest.replace(/(&&|[;|#]).*/, '').match(/[\w./=-]{1,200}/g) ?? [];
      return { words, targets: targetsAmong(words, isCheckable) };
    });
}

export function targetsAmong(words: readonly string[], isCheckable: (path: string) => boolean): string[] {
  return words.flatMap((word, index) => {
    const flag = words[index - 1] ?? '';
    if (MODULE_FLAG.test(flag)) return [flag, word];
    return word && !FLAG_WITH_PATH.test(flag) && isCheckable(word) ? [word] : [];
  });
}
