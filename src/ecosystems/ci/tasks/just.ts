import { posix } from 'node:path';
import type { Environment } from '../../../os/exec.ts';
import type { CiCall, Follower } from '../command.ts';
import { findAbove, resolveIn, UNKNOWN } from '../command.ts';
import { callRecipeLine } from './make.ts';

const VARIABLE = /^(export +)?([\w-]+) *:= *(.*)/gm;
const ALIAS = /^alias +([\w-]+) *:= *([\w-]+)/gm;
const RECIPE =
  /^((?:\[.*\]\n)*)@?([\w-]+)((?: +[$+*]*[\w-]+(?:=(?:'[^']*'|"[^"]*"|[\w-]+))?)*) *:(?!=)([^#\n]*).*((?:\n(?:[ \t]+.*|$))*)/gm;
const PARAMETER = /([$+*]*)([\w-]+)(?:=('[^']*'|"[^"]*"|[\w-]+))?/g;

export const followJust: Follower = ([, ...args], place) => {
  const path = findAbove(place, ['justfile', 'Justfile', '.justfile']);
  if (!path || args[0]?.startsWith('-')) return undefined;
  const text = (place.tree.read(path) ?? '').replaceAll('\r', '').replace(/\\\n\s*/g, ' ');
  const variables: Record<string, string> = {};
  const env: Record<string, string> = {};
  for (const [, exported, name = '', value = ''] of text.matchAll(VARIABLE)) {
    variables[name] = evaluate(value, variables);
    if (exported) env[name] = variables[name];
  }
  const aliases = new Map([...text.matchAll(ALIAS)].map(([, alias, name]) => [alias, name]));
  const recipes = [...text.matchAll(RECIPE)].filter(
    ([, attributes = '']) => !attributes.includes('[windows]'),
  );
  const done = new Set<string>();

  /** Takes its parameters from the front of `words`. */
  function callRecipe(name: string, words: string[]): CiCall {
    const recipe = recipes.find((found) => found[2] === (aliases.get(name) ?? name));
    if (!recipe) return { run: [`just ${name}`] };
    if (done.has(name)) return { run: '' };
    done.add(name);
    const [, attributes = '', , parameters = '', needs = '', body = ''] = recipe;
    const locals = { ...variables };
    for (const [, mark = '', parameter = '', fallback = "''"] of parameters.matchAll(PARAMETER))
      locals[parameter] =
        words.splice(0, /[+*]/.test(mark) ? words.length : 1).join(' ') || evaluate(fallback, locals);
    const callAll = (list = ''): CiCall[] =>
      [...list.matchAll(/\(([\w-]+)([^)]*)\)|[\w-]+/g)].map(([plain, called, given = '']) =>
        callRecipe(
          called ?? plain,
          (given.match(/'[^']*'|"[^"]*"|\S+/g) ?? []).map((word) => evaluate(word, locals)),
        ),
      );
    const script = body
      .replace(/\{\{(.*?)\}\}/g, (_, expression: string) => evaluate(expression, locals))
      .trim();
    const isShell = /^#!.*\b(?:ba)?sh\b/.test(script);
    const lines = isShell
      ? [{ run: script }]
      : script.startsWith('#!')
        ? [{ run: [`just ${name}`] }]
        : script.split('\n').map(callRecipeLine);
    const [, folder = '.'] =
      /working-directory\W+([^'"]+)/.exec(attributes) ??
      /^set working-directory\W+([^'"]+)/m.exec(text) ??
      [];
    const cwd = resolveIn(posix.dirname(path ?? ''), folder);
    const [before, after] = needs.split('&&');
    return {
      run: [],
      cwd,
      env,
      task: { name, cwd },
      calls: [...callAll(before), ...lines, ...callAll(after)],
    };
  }

  const words = args.length > 0 ? [...args] : [recipes[0]?.[2] ?? ''];
  const calls: CiCall[] = [];
  for (let name = words.shift(); name !== undefined; name = words.shift())
    calls.push(callRecipe(name, words));
  return calls;
};

function evaluate(expression: string, variables: Environment): string {
  const text = expression.trim();
  const [, single, double] = /^(?:'([^']*)'|"([^"\\]*)")\s*(?:#.*)?$/.exec(text) ?? [];
  return single ?? double ?? (text === 'just_executable()' ? 'just' : (variables[text] ?? UNKNOWN));
}
