import { posix } from 'node:path';
import type { Environment } from '../../../os/exec.ts';
import type { CiCall, CiPlace, Follower } from '../command.ts';
import { CHECKOUT, COMPUTED, parseArguments, readAt, resolveIn, UNKNOWN } from '../command.ts';

interface Rule {
  needs: string[];
  recipe: string[];
}

const ASSIGNMENT = /^(?:(export|override) +)?([\w.-]+)\s*([:?+!]*)=\s*(.*)$/s;
const RULE = /^([^:=]+?)\s*::?(?!=)([^;]*)(?:;(.*))?$/s;
const CONDITION = /^(else +)?if(n?)(eq|def)\s*(.*)$/s;
const DEEPEST = 20;

/** A Makefile, read without running make, whose `$(shell …)` and implicit rules could do anything. */
class Makefile {
  readonly rules = new Map<string, Rule>();
  readonly exported = new Set<string>();
  readonly #place: CiPlace;
  readonly #given: Environment;
  readonly #variables: Map<string, string>;
  readonly #read = new Set<string>();

  constructor(place: CiPlace, given: Environment) {
    this.#place = place;
    this.#given = given;
    const own = { MAKE: 'make', RM: 'rm -f', CC: 'cc', CXX: 'g++', CURDIR: posix.join(CHECKOUT, place.cwd) };
    this.#variables = new Map(Object.entries({ ...own, ...place.env, ...given }));
  }

  read(path: string): void {
    if (this.#read.has(path)) return;
    this.#read.add(path);
    this.#variables.set('MAKEFILE_LIST', [...this.#read].join(' '));
    const text = (readAt(this.#place, path) ?? '')
      .replace(/\\\r?\n\s*/g, ' ')
      .replace(
        /^define +([\w.-]+).*\n([\s\S]*?)\nendef/gm,
        (_, name, body) => `${name} = ${body.replaceAll('\n', '\v')}`,
      );
    /** For each open conditional, whether its branch holds. `undefined` is not known. */
    const branches: (boolean | undefined)[][] = [];
    let current: Rule[] = [];
    for (const raw of text.split(/\r?\n/)) {
      const line = raw.replace(/(?<!\\)#.*/, '').trim();
      const isRecipe = raw.startsWith('\t') && current.length > 0;
      if (!isRecipe && this.#trackBranch(line, branches)) continue;
      const states = branches.map((tried) =>
        tried.slice(0, -1).includes(true)
          ? false
          : tried.includes(undefined) && tried.at(-1) !== false
            ? undefined
            : tried.at(-1),
      );
      if (states.includes(false) || line === '') continue;
      const doubt = states.includes(undefined) ? UNKNOWN : '';
      if (isRecipe) for (const rule of current) rule.recipe.push(doubt + raw.trim());
      else current = this.#readLine(line, doubt);
    }
  }

  #trackBranch(line: string, branches: (boolean | undefined)[][]): boolean {
    const [, isElse, not, test, operands = ''] = CONDITION.exec(line) ?? [];
    if (test) {
      const text = this.expand(test === 'def' ? `$(${operands})` : operands);
      const [left, right] = text
        .replace(/^\(|\)$/g, '')
        .split(/,|(?<=["']) +(?=["'])/)
        .map((side) => side.trim());
      const holds = /\uE000|\$\(/.test(text)
        ? undefined
        : (test === 'def' ? text !== '' : left === right) !== (not === 'n');
      if (isElse) branches.at(-1)?.push(holds);
      else branches.push([holds]);
    } else if (line === 'else') branches.at(-1)?.push(true);
    else if (line === 'endif') branches.pop();
    else return false;
    return true;
  }

  /** Gives the rules that the recipe after this line belongs to. */
  #readLine(line: string, doubt: string): Rule[] {
    const [, keyword, name, operator, value = ''] = ASSIGNMENT.exec(line) ?? [];
    if (name) {
      const old = this.#variables.get(name);
      if (keyword === 'export') this.exported.add(name);
      if (name in this.#given || (operator === '?' && old !== undefined)) return [];
      const text =
        operator === '!'
          ? `$(shell ${value})`
          : operator?.includes(':')
            ? this.expand(value).replaceAll('$', '$$$$')
            : value;
      this.#variables.set(name, doubt + (operator === '+' ? `${old ?? ''} ${text}` : text));
      return [];
    }
    const [directive = '', ...words] = this.expand(line).split(/\s+/);
    if (/^[-s]?include$/.test(directive)) for (const path of words) this.read(path);
    if (directive === 'export') for (const word of words) this.exported.add(word);
    const [, targets = '', needs = '', recipe] = RULE.exec(line) ?? [];
    if (needs.includes('=')) return [];
    return splitAtBlanks(this.expand(targets)).map((target) => {
      const rule = this.rules.get(target) ?? { needs: [], recipe: [] };
      rule.needs.push(...splitAtBlanks(this.expand(needs)));
      if (recipe) rule.recipe.push(recipe.trim());
      this.rules.set(target, rule);
      return rule;
    });
  }

  /** `$(shell …)` becomes the shell's own `$(…)`. */
  expand(text: string, locals: Environment = {}, depth = 0): string {
    if (depth > DEEPEST || text.length > 100_000) return UNKNOWN;
    let result = '';
    for (let at = 0; at < text.length; at++) {
      if (text[at] !== '$') {
        result += text[at];
        continue;
      }
      const opener = text[++at] ?? '';
      const end = '({'.includes(opener) ? findCloser(text, at) : at;
      result +=
        opener === '$' ? '$' : this.#evaluate(end > at ? text.slice(at + 1, end) : opener, locals, depth + 1);
      at = end;
    }
    return result;
  }

  #evaluate(reference: string, locals: Environment, depth: number): string {
    const expand = (text = '', more: Environment = {}): string =>
      this.expand(text, { ...locals, ...more }, depth);
    const [, name, operands = ''] = /^([a-z-]+)\s+(.*)$/s.exec(reference) ?? [];
    if (!name) {
      const variable = expand(reference);
      return variable.includes(':') ? UNKNOWN : (locals[variable] ?? expand(this.#variables.get(variable)));
    }
    const [first, second, ...others] = splitOperands(operands);
    const words = (text?: string): string[] => splitAtBlanks(expand(text));
    const each = (change: (word: string) => string): string => words(operands).map(change).join(' ');
    switch (name) {
      case 'shell':
        return `$(${expand(operands)})`;
      case 'info':
      case 'warning':
        return '';
      case 'strip':
      case 'wildcard':
        return each((word) => word);
      case 'lastword':
        return words(operands).at(-1) ?? '';
      case 'abspath':
      case 'realpath':
        return each((word) => posix.resolve(CHECKOUT, this.#place.cwd, word));
      case 'dir':
        return each((word) => `${posix.dirname(word)}/`);
      case 'if':
        return /\uE000|\$\(/.test(expand(first))
          ? UNKNOWN
          : expand(words(first).length > 0 ? second : others.join(','));
      case 'foreach':
        return words(second)
          .map((word) => expand(others.join(','), { [expand(first).trim()]: word }))
          .join(' ');
      case 'call':
        return expand(
          this.#variables.get(expand(first).trim()),
          Object.fromEntries([second, ...others].map((operand, at) => [at + 1, expand(operand)])),
        );
      default:
        return UNKNOWN;
    }
  }
}

function splitAtBlanks(text: string): string[] {
  return text.split(/\s+/).filter((word) => word !== '' && word !== '|');
}

function findCloser(text: string, start: number): number {
  const [opener, closer] = text[start] === '(' ? '()' : '{}';
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    if (text[at] === opener) depth++;
    if (text[at] === closer && --depth === 0) return at;
  }
  return text.length;
}

function splitOperands(text: string): string[] {
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '(' || text[at] === '{') at = findCloser(text, at);
    else if (text[at] === ',') return [text.slice(0, at), ...splitOperands(text.slice(at + 1))];
  }
  return [text];
}

/** A line of a recipe, in make or just, where a leading `-` ignores its failure. */
export function callRecipeLine(line: string): CiCall {
  const [prefix = ''] = /^[\s@+-]*/.exec(line) ?? [];
  return { run: line.slice(prefix.length), isAdvisory: prefix.includes('-') };
}

export const followMake: Follower = ([, ...args], outer) => {
  const { operands, values } = parseArguments(args, /^(?:-[Cf]|--directory|--file)$/);
  const place = { ...outer, cwd: values(/^(?:-C|--directory)$/).reduce(resolveIn, outer.cwd) };
  const file =
    values(/^(?:-f|--file)$/)[0] ??
    ['GNUmakefile', 'makefile', 'Makefile'].find((name) => readAt(place, name) !== undefined);
  if (!file || values(/^(?:-n|--dry-run)$/).length > 0) return undefined;
  const given = Object.fromEntries(
    operands.flatMap((word) => (word.includes('=') ? [word.split(/=(.*)/s)] : [])),
  );
  const makefile = new Makefile(place, given);
  makefile.read(file);

  const { cwd } = place;
  const named = operands.filter((word) => !word.includes('=') && !/^\d+$/.test(word) && word !== COMPUTED);
  const first =
    makefile.expand('$(.DEFAULT_GOAL)') || [...makefile.rules.keys()].find((name) => !/^\.|%/.test(name));
  const goals = named.length > 0 ? named : [first ?? ''];
  if (!goals.every((goal) => makefile.rules.has(goal))) return undefined;
  const env = {
    ...Object.fromEntries(
      [...makefile.exported].map((name) => [name, makefile.expand(`$(${name})`).replace(/\$\(.*/s, UNKNOWN)]),
    ),
    ...given,
  };
  const made = new Set<string>();
  function make(target: string): CiCall[] {
    const rule = makefile.rules.get(target);
    if (!rule || made.has(target)) return [];
    made.add(target);
    const automatic = { '@': target, '<': rule.needs[0] ?? '', '^': rule.needs.join(' ') };
    const lines = rule.recipe
      .flatMap((line) => makefile.expand(line, automatic).split('\v'))
      .map(callRecipeLine);
    const calls = makefile.rules.has('.ONESHELL') ? [{ run: lines.map(({ run }) => run).join('\n') }] : lines;
    return [
      { run: [], cwd, env, task: { name: target, cwd }, calls: [...rule.needs.flatMap(make), ...calls] },
    ];
  }
  return goals.flatMap(make);
};
