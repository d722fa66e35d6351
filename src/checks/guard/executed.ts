import { posix } from 'node:path';
import { wordsOf } from './scripts.ts';

const INTERPRETER = /^(?:node|sh|bash|zsh|tsx|ts-node|bun|python[\d.]*|ruby|perl|source|\.)$/;
const WRAPPER = /^(?:\w+=.*|env|exec|cross-env|time|then|do|if|!)$/;
const LOADING_FLAG =
  /^(?:-[rcp]|--(?:require|import|loader|config(?:-file)?|project|file|rcfile|(?:test-)?reporter|setupFiles\w*))$/;
const PYTHON_MODULE = /\bpython[\d.]*\s+(?:-\w+\s+)*?-m\s+([\w.]+)/g;
const SOUNDS_LIKE_A_CHECK = /test|check|smoke|verify|lint|e2e/;
const LOOP = /\bfor (\w+) in ([^;\n]+)/g;

/** The program of each command, the script that it interprets, and what its flags load. A name may be a glob. */
export function executedBy(text: string): string[] {
  const commands = text.replace(/\$\(dirname [^)]*\)"?|\$\{?\w+\}?"?(?=\/)/g, '.').split(/[;&|\n]/);
  return [...commands.flatMap(namesIn).flatMap((name) => loopedOver(name, text)), ...modulesRunBy(text)];
}

export function isShellScript(path: string, text: string): boolean {
  return /\.(?:ba)?sh$/.test(path) || /^#!.*sh\b/.test(text);
}

function namesIn(command: string): string[] {
  const all = wordsOf(command.replace(/(^|\s)#.*/, '').replace(/(\s--[\w-]+)=/g, '$1 '));
  const words = all.filter((word) => !WRAPPER.test(word));
  const follows = (pattern: RegExp, at: number): boolean => pattern.test(words[at - 1] ?? '');
  const loaded = words.filter((_, at) => follows(LOADING_FLAG, at));
  const rest = words.filter((word, at) => !follows(LOADING_FLAG, at) && !/^-(?!m$|-test$)/.test(word));
  const interpreted = rest.filter(
    (_, at) => INTERPRETER.test(posix.basename(rest[at - 1] ?? '')) && (at === 1 || rest[at - 1] !== '.'),
  );
  return [...words.slice(0, 1).filter((word) => /\/|^\$/.test(word)), ...interpreted, ...loaded];
}

/** `$f` stands for what a `for f in …` lists. */
function loopedOver(name: string, text: string): string[] {
  const variable = /^(?:\.\/)?\$\$?\{?(\w+)\}?$/.exec(name)?.[1];
  if (variable === undefined) return [name];
  return [...text.matchAll(LOOP)].flatMap(([, each, list = '']) => (each === variable ? wordsOf(list) : []));
}

/** A lone file run with `-m` is a script like any other. A package is the product, unless its name says not. */
function modulesRunBy(text: string): string[] {
  return [...text.matchAll(PYTHON_MODULE)].flatMap(([, module = '']) => {
    const path = module.replaceAll('.', '/');
    if (SOUNDS_LIKE_A_CHECK.test(module)) return [`${path}.py`, `${path}/__main__.py`];
    return path === module ? `${path}.py` : [];
  });
}
