import { posix } from 'node:path';
import type { Statement, Word } from '../../syntax/shell-tree.ts';
import { parseShell } from '../../syntax/shell-tree.ts';
import type { CiCommand, CiPlace, Role } from './command.ts';
import { CHECKOUT, COMPUTED, readAt, resolveIn, UNKNOWN } from './command.ts';
import { isCheck } from './tools.ts';
import type { Expanded, Shell } from './words.ts';
import { decide, expandText, expandWords, splitAssignment } from './words.ts';

/** Follows the words of one command, with the variables that stand in front of them in `shell.env`. */
export type FollowWords = (expanded: Expanded, shell: Shell) => CiCommand[];

const DECLARES = /^(?:export|local|readonly|declare)$/;
/** Where output may go without a trace in the tree. */
const DISCARDED = /^\/dev\/(?:null|std(?:out|err))$|^\/ci\/files\//;
const ACTIVATION = /(?:^|\/)activate$|^\uE000$|nvm\.sh$|\.cargo\/env$/;
const MOST_ROUNDS = 20;

export function createCommand(role: Role, argv: readonly string[], { cwd, env }: CiPlace): CiCommand {
  return {
    role,
    argv: [...argv],
    globs: [],
    cwd,
    env: { ...env },
    tasks: [],
    name: posix.basename(argv[0] ?? ''),
  };
}

function fork(shell: Shell): Shell {
  return { ...shell, env: { ...shell.env }, locals: { ...shell.locals }, functions: { ...shell.functions } };
}

/** Walks a script as a shell would, running nothing. */
export class ScriptFollower {
  readonly #followWords: FollowWords;

  constructor(followWords: FollowWords) {
    this.#followWords = followWords;
  }

  script(text: string, shell: Shell): CiCommand[] {
    const statements = parseShell(text);
    return statements ? this.#block(statements, shell) : [createCommand('unreadable', [text.trim()], shell)];
  }

  /** From the first statement that cannot stand alone, the rest is kept as one piece of shell if all of it is safe. */
  #block(statements: readonly Statement[], shell: Shell): CiCommand[] {
    const followed: { source: string; before: Shell; commands: CiCommand[] }[] = [];
    for (const statement of statements) {
      if (shell.hasExited) break;
      followed.push({
        source: statement.source,
        before: fork(shell),
        commands: this.#statement(statement, shell),
      });
    }
    const start = followed.findIndex(({ commands }) => commands.some(({ isEntangled }) => isEntangled));
    const tail = followed.slice(start);
    if (start < 0 || !tail[0]) return followed.flatMap(({ commands }) => commands);

    const definitions = statements.slice(0, start).filter(({ kind }) => kind === 'function');
    const source = [...definitions, ...tail].map((each) => each.source).join('\n');
    const whole = fuse(
      source,
      tail.flatMap(({ commands }) => commands),
      tail[0].before,
    );
    const alone = ({ source, commands, before }: (typeof tail)[number]): CiCommand[] => {
      const isSelfContained = !Object.values({ ...before.locals, ...before.env }).some((value) =>
        value.includes(COMPUTED),
      );
      const fused = isSelfContained ? fuse(source, commands, before) : undefined;
      return fused ? [fused] : commands.map(disentangle);
    };
    return [
      ...followed.slice(0, start).flatMap(({ commands }) => commands),
      ...(whole ? [whole] : tail.flatMap(alone)),
    ];
  }

  #statement(statement: Statement, shell: Shell): CiCommand[] {
    switch (statement.kind) {
      case 'simple':
        return this.#simple(statement, shell);
      case '&&': {
        const holds = decide(statement.left, shell);
        if (holds !== undefined) return holds ? this.#statement(statement.right, shell) : [];
        const left = this.#statement(statement.left, shell);
        const isCondition = left.some(({ role, name }) => role === 'assertion' || name === 'which');
        return isCondition
          ? [...entangle(left), ...this.#maybe([statement.right], shell)]
          : [...left, ...this.#statement(statement.right, shell)];
      }
      case '||':
        return this.#alternative(statement.left, statement.right, shell);
      case '|':
        return this.#pipe(
          this.#statement(statement.left, fork(shell)),
          this.#statement(statement.right, fork(shell)),
        );
      case 'group':
        return this.#block(statement.body, shell);
      case 'subshell':
        return this.#block(statement.body, fork(shell));
      case 'redirected':
        return this.#redirect(
          statement.body.flatMap((inner) => this.#statement(inner, shell)),
          statement.outputs,
          shell,
        );
      case 'background':
        return [createCommand('service', [statement.source], shell)];
      case 'function':
        shell.functions[statement.name] = statement.body;
        return [];
      case 'if': {
        const holds = statement.test.length === 1 ? decide(statement.test[0], shell) : undefined;
        if (holds !== undefined) return this.#block(holds ? statement.body : statement.otherwise, shell);
        return this.#maybe([...statement.test, ...statement.body, ...statement.otherwise], shell);
      }
      case 'for':
        return this.#loop(statement, shell);
      case 'not':
        return [
          ...this.#maybe(statement.body, shell),
          ...entangle([createCommand('assertion', ['false'], shell)]),
        ];
      case 'other':
        if (statement.source.startsWith('(('))
          for (const name of statement.source.match(/[a-z_]\w*/gi) ?? []) shell.locals[name] = COMPUTED;
        return this.#maybe(statement.body, shell);
    }
  }

  /** Statements that may or may not run. What they set is no longer known. */
  #maybe(statements: readonly Statement[], shell: Shell): CiCommand[] {
    const inner = fork(shell);
    const commands = statements.flatMap((statement) => this.#statement(statement, inner));
    for (const kind of ['locals', 'env'] as const)
      for (const [name, value] of Object.entries(inner[kind]))
        if (shell[kind][name] !== value) shell[kind][name] = COMPUTED;
    if (inner.cwd !== shell.cwd) shell.cwd = UNKNOWN;
    return entangle([createCommand('inert', [':'], shell), ...commands]);
  }

  #alternative(left: Statement, right: Statement, shell: Shell): CiCommand[] {
    const holds = decide(left, shell);
    if (holds !== undefined) return holds ? [] : this.#statement(right, shell);
    const tried = this.#statement(left, shell);
    const fallback = this.#maybe([right], shell);
    const fails = fallback.some(({ name, argv }) => name === 'false' || (name === 'exit' && argv[1] !== '0'));
    const isQuiet = fallback.every(({ role }) => role === 'inert');
    if (isQuiet && !fails && !/=/.test(right.source)) return tried.map(toAdvisory);
    const onlyFails = fails && fallback.every(({ role }) => role === 'inert' || role === 'assertion');
    return onlyFails && !tried.some(({ role }) => role === 'assertion')
      ? tried
      : [...entangle(tried), ...fallback];
  }

  #pipe(left: CiCommand[], right: CiCommand[]): CiCommand[] {
    const onlyShows = right.every(({ name }) =>
      /^(?:tee|cat|head|tail|tap-\w+|faucet|tparse|go-junit-report)$/.test(name),
    );
    if (onlyShows && !left.every(({ role }) => role === 'inert' || role === 'script')) return left;
    const isSent = right.some(({ role }) => role === 'publishes');
    return isSent ? [...left, ...right] : entangle([...left, ...right]);
  }

  #loop({ name, words, body }: Extract<Statement, { kind: 'for' }>, shell: Shell): CiCommand[] {
    const { words: values, globs } = expandWords(words, shell);
    if (globs.length === 0 && values.length <= MOST_ROUNDS && !/[\uE000\uE001]/.test(values.join())) {
      return values.flatMap((value) => {
        shell.locals[name] = value;
        return body.flatMap((statement) => this.#statement(statement, shell));
      });
    }
    shell.locals[name] = values.join().includes(UNKNOWN) ? UNKNOWN : COMPUTED;
    return [...this.#substitutions(words, shell), ...this.#maybe(body, shell)];
  }

  #substitutions(words: readonly Word[], shell: Shell): CiCommand[] {
    return words.flat().flatMap((part) => {
      if (part.kind === 'computed') return this.#maybe(part.body, fork(shell));
      return part.kind === 'variable' && part.fallback ? this.#substitutions([part.fallback], shell) : [];
    });
  }

  #simple(
    { words, outputs, hasInput, source }: Extract<Statement, { kind: 'simple' }>,
    shell: Shell,
  ): CiCommand[] {
    const substituted = this.#substitutions([...words, ...outputs], shell);
    const start = words.findIndex((word) => !splitAssignment(word));
    const assign = (assignments: readonly Word[], to: Shell['env']): Shell['env'] => {
      for (const [name, value] of assignments.flatMap((word) => [splitAssignment(word) ?? []]))
        if (name && value) to[name] = expandText(value, shell);
      return to;
    };
    const expanded = expandWords(start < 0 ? [] : words.slice(start), shell);
    const [program, ...args] = expanded.words;

    if (program === undefined || DECLARES.test(program)) {
      for (const [name, value] of Object.entries(assign(words, {}))) {
        const isExported = program === 'export' || name in shell.env;
        (isExported ? shell.env : shell.locals)[name] = value;
        if (isExported) delete shell.locals[name];
      }
      if (program === 'export')
        for (const name of args) if (name in shell.locals) shell.env[name] = shell.locals[name] ?? '';
      return this.#redirect([...substituted, createCommand('inert', [':'], shell)], outputs, shell);
    }
    const own = this.#builtIn(program, args, source, shell);
    if (own) return program === 'cd' && shell.cwd !== UNKNOWN ? own : [...substituted, ...own];

    const found = this.#followWords(expanded, {
      ...shell,
      env: assign(words.slice(0, start), { ...shell.env }),
    });
    const isOpen = hasInput || substituted.length > 0 || expanded.words.join().includes(COMPUTED);
    return this.#redirect([...substituted, ...(isOpen ? entangle(found) : found)], outputs, shell);
  }

  #builtIn(
    program: string,
    [first = '', ...rest]: readonly string[],
    source: string,
    shell: Shell,
  ): CiCommand[] | undefined {
    const { [program]: body, ...others } = shell.functions;
    if (Array.isArray(body)) {
      const inner = { ...shell, functions: others, parameters: [program, first, ...rest].filter(Boolean) };
      return body.flatMap((statement) => this.#statement(statement, inner));
    }
    if (program === 'cd' || program === 'pushd') {
      shell.locals.OLDPWD = posix.join(CHECKOUT, shell.cwd);
      const own = posix.dirname(shell.parameters[0] ?? '');
      const folder =
        first === '-'
          ? shell.locals.PREVIOUS
          : /\bdirname\b/.test(source)
            ? first.replace(COMPUTED, own)
            : /--show-toplevel/.test(source)
              ? CHECKOUT
              : first;
      shell.locals.PREVIOUS = shell.locals.OLDPWD;
      shell.cwd = !folder || /^~|[\uE000\uE001]/.test(folder) ? UNKNOWN : resolveIn(shell.cwd, folder);
    } else if (program === 'popd') shell.cwd = resolveIn('.', shell.locals.PREVIOUS ?? UNKNOWN);
    else if (program === 'unset')
      for (const name of [first, ...rest]) shell.env[name] = shell.locals[name] = '';
    else if (program === 'read') for (const name of [first, ...rest]) shell.locals[name] = COMPUTED;
    else if (program === 'exit' && /^0?$/.test(first)) shell.hasExited = true;
    else if (program !== 'source' && program !== '.') return undefined;
    else if (!ACTIVATION.test(first)) return this.#source(first, shell);
    return [];
  }

  #source(path: string, shell: Shell): CiCommand[] {
    const text = readAt(shell, path);
    const mark = `sourcing ${path}`;
    if (text === undefined || shell.locals[mark]) return [createCommand('unknown', ['source', path], shell)];
    shell.locals[mark] = 'true';
    return this.script(text, shell).map((command) => ({ ...command, isUnwrapped: true }));
  }

  /** A report that a check writes is dropped. What anything else writes is part of what it does. */
  #redirect(commands: CiCommand[], outputs: readonly Word[], shell: Shell): CiCommand[] {
    const paths = expandWords(outputs, shell).words;
    const output = paths.find((path) => !DISCARDED.test(path)) ?? paths[0];
    const last = commands.at(-1);
    if (output === undefined || !last) return commands;
    if (DISCARDED.test(output) || isCheck(last.role))
      return commands.with(-1, {
        ...last,
        output: output.startsWith('/ci/') ? output : undefined,
        isUnwrapped: last.isUnwrapped || !DISCARDED.test(output),
      });
    const role =
      last.role === 'inert' || last.role === 'assertion'
        ? /^deno|^coverage/.test(last.name)
          ? 'inert'
          : 'files'
        : last.role;
    const isSafe = isInside(output, shell.cwd) || !isSafeRole(role);
    return commands.with(-1, { ...last, output, role: isSafe ? role : 'unknown' });
  }
}

export function isInside(path: string, cwd: string): boolean {
  return !/^~|[\uE000\uE001]/.test(path) && !/^\.\.(?:\/|$)/.test(resolveIn(cwd, path));
}

export function isSafeRole(role: Role): boolean {
  return (
    isCheck(role) || ['build', 'diff', 'assertion', 'rewrites', 'files', 'script', 'inert'].includes(role)
  );
}

export function toAdvisory(command: CiCommand): CiCommand {
  const judges = isCheck(command.role) || command.role === 'build' || command.role === 'diff';
  if (judges) return { ...command, role: 'advisory' };
  return command.role === 'assertion' || command.role === 'files' ? { ...command, role: 'inert' } : command;
}

function entangle(commands: readonly CiCommand[]): CiCommand[] {
  return commands.map((command) => ({ ...command, isEntangled: true }));
}

function disentangle(command: CiCommand): CiCommand {
  const isLost = command.isEntangled && isSafeRole(command.role) && command.role !== 'inert';
  const role = command.role === 'assertion' ? 'inert' : 'unresolved';
  return { ...command, isEntangled: false, role: isLost ? role : command.role };
}

/** One command that runs a piece of shell as it is, if nothing in that is unsafe or unknown. */
function fuse(source: string, commands: readonly CiCommand[], shell: Shell): CiCommand | undefined {
  const matters = commands.filter(({ role }) => role !== 'inert');
  const isKnown = ({ argv, cwd }: CiCommand): boolean => ![...argv, cwd].join().includes(UNKNOWN);
  const isSafe =
    commands.every(({ role, isUnwrapped }) => isSafeRole(role) && !isUnwrapped) && matters.every(isKnown);
  const hasSuite = matters.some(({ role, builtIn }) => role === 'test' && builtIn);
  if (!isSafe || hasSuite || source.includes(UNKNOWN) || !matters.some(({ isEntangled }) => isEntangled))
    return undefined;

  const canFail = matters.some(
    ({ role, name }) =>
      role === 'assertion' && (/^(?:exit|false)$/.test(name) || !/^\s*(?:if|while)\b/.test(source)),
  );
  const comparesTree = commands.some(
    ({ role, argv }) =>
      role === 'diff' || (canFail && /^git (?:--no-pager )?(?:diff|status)/.test(argv.join(' '))),
  );
  const first = (isWanted: (role: Role) => boolean): CiCommand | undefined =>
    matters.find(({ role }) => isWanted(role));
  const main =
    first(isCheck) ??
    first((role) => role === 'build') ??
    first((role) => role === 'rewrites' || role === 'script') ??
    first((role) => role === 'files');
  const role =
    comparesTree && !isCheck(main?.role ?? 'inert')
      ? 'diff'
      : (main?.role ?? (canFail ? 'assertion' : 'inert'));
  const variables = Object.entries(shell.locals).filter(
    ([name]) => /^\w+$/.test(name) && source.includes(name),
  );
  const parameters = /\$\{?[\d@*#]/.test(source) ? shell.parameters : [];
  return {
    ...createCommand(role, ['bash', '-ec', source, ...parameters], shell),
    env: { ...shell.env, ...Object.fromEntries(variables) },
    name: main?.name ?? 'script',
    needs: Object.assign({}, ...matters.map(({ needs }) => needs)),
    fix: main?.argv.join().includes(COMPUTED) || main?.cwd !== shell.cwd ? undefined : main?.fix,
    isOpaque: true,
    hasWriter: main !== undefined,
  };
}
