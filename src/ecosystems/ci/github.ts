import { posix } from 'node:path';
import {
  isBasicExpression,
  isMapping,
  isSequence,
  NoOperationTraceWriter,
  parseWorkflow,
  type TemplateParseResult,
} from '@actions/workflow-parser';
import { parseAction } from '@actions/workflow-parser/actions/action-parser';
import type { TemplateToken } from '@actions/workflow-parser/templates/tokens/template-token';
import { errorMessage } from '../../core/errors.ts';
import { firstLine } from '../../core/text.ts';
import type { Environment } from '../../os/exec.ts';
import type { SettingsTable } from '../parse.ts';
import { isTable, tableAt } from '../parse.ts';
import type { Folder } from '../runner.ts';
import type { CiCall, CiJob, JobStep } from './command.ts';
import { asList, CHECKOUT, SECRET, toVariables, UNKNOWN } from './command.ts';
import { complete, computed, evaluate, partial, Unresolved } from './expressions.ts';
import { explainAction } from './marketplace.ts';
import { expandMatrix, isUnusual } from './matrix.ts';

type Event = 'pull_request' | 'push';

/** What the expressions and the steps of one job see. */
interface JobScope {
  tree: Folder;
  contexts: SettingsTable;
  env: Environment;
  /** The repository's place in the runner's workspace. */
  checkout: string;
  defaults: SettingsTable;
  /** The local actions and workflows that lead here. */
  callers: string[];
}

class Expression {
  readonly text: string;
  readonly source: string;

  constructor(text: string, source: string) {
    this.text = text;
    this.source = source;
  }
}

class Unreadable extends Error {}

const SYSTEM = process.platform === 'darwin' ? 'macOS' : 'Linux';
/** A job that only says which files changed, or whether the run is a repeat. Here, everything is due. */
const FILTER_JOB = /change|filter|paths|pre[-_]?(?:ci|job)/i;
const SAYS_TO_SKIP = /skip|only|duplicate|unchanged/i;
const MEASURES = /(?<![a-z])(?:bench|perf(?:ormance)?(?![a-z])|fuzz)/i;
const RUNNER_FILES = ['ENV', 'OUTPUT', 'PATH', 'STEP_SUMMARY'].map((name) => [
  `GITHUB_${name}`,
  `/ci/files/${name}`,
]);
const RUNNER_VARIABLES: Environment = {
  CI: 'true',
  GITHUB_ACTIONS: 'true',
  GITHUB_WORKSPACE: CHECKOUT,
  RUNNER_OS: SYSTEM,
  ...Object.fromEntries(RUNNER_FILES),
};

/** The jobs of a workflow, if it runs on a pull request or on a push to a branch. */
export function readWorkflow(tree: Folder, file: string): CiJob[] {
  return orUnreadable(file, () => {
    const workflow = parse(tree, file, parseWorkflow);
    const [event, other] = listEvents(workflow.on);
    if (!event) return [];
    const read = (on: Event): CiJob[] => readJobs(workflow, file, createScope(tree, on, workflow.on));
    // What a pull request skips may be run on the push that merges it.
    const jobs = read(event);
    const isSkipped = ({ steps }: CiJob): boolean =>
      steps.some(({ skipped }) => skipped?.reason === 'conditional');
    const later = other && jobs.some(isSkipped) ? read(other) : [];
    return jobs.map((job) => {
      const twin = later.find(({ name, isVariant }) => name === job.name && !isVariant);
      return twin && !job.isVariant && countRun(twin) > countRun(job) ? twin : job;
    });
  });
}

function countRun({ steps }: CiJob): number {
  return steps.filter(({ skipped }) => skipped?.reason !== 'conditional' && skipped?.reason !== 'advisory')
    .length;
}

function orUnreadable(file: string, read: () => CiJob[]): CiJob[] {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return [{ file, steps: [{ text: file, skipped: { reason: 'unreadable', detail: error.message } }] }];
  }
}

function parse(tree: Folder, file: string, parser: typeof parseWorkflow): SettingsTable {
  let result: TemplateParseResult;
  try {
    result = parser({ name: file, content: tree.read(file) ?? '' }, new NoOperationTraceWriter());
  } catch (error) {
    throw new Unreadable(firstLine(errorMessage(error)));
  }
  // A key that is newer than the parser leaves the rest readable. A bad expression is kept, to fail where it is used.
  const [error] = result.context.errors.getErrors();
  const value = result.value && toPlain(result.value);
  const isWhole =
    isTable(value) &&
    (isTable(value.runs) || (value.on !== undefined && Object.keys(tableAt(value, ['jobs'])).length > 0));
  if (!isWhole) throw new Unreadable(firstLine(error?.message ?? 'it has no jobs'));
  return value;
}

function toPlain(token: TemplateToken): unknown {
  if (isBasicExpression(token))
    return new Expression(token.expression, token.source ?? token.toDisplayString());
  if (isSequence(token)) return [...token].map(toPlain);
  if (isMapping(token))
    return Object.fromEntries([...token].map(({ key, value }) => [key.toString(), toPlain(value)]));
  const value = 'value' in token ? token.value : null;
  return typeof value === 'string' && value.includes('${{') ? new Expression('(', value) : value;
}

function listEvents(on: unknown): Event[] {
  const events = isTable(on) ? on : Object.fromEntries(asList(on).map((name) => [name, null]));
  const push = tableAt(events, ['push']);
  const types = asList(tableAt(events, ['pull_request']).types ?? 'opened');
  const isForTags = 'tags' in push && !('branches' in push || 'branches-ignore' in push);
  const isForChanges =
    'pull_request' in events && types.some((type) => type === 'opened' || type === 'synchronize');
  return [
    ...(isForChanges || 'merge_group' in events ? (['pull_request'] as const) : []),
    ...('push' in events && !isForTags ? (['push'] as const) : []),
  ];
}

function createScope(tree: Folder, event: Event, on: unknown): JobScope {
  const branch = String(
    asList(tableAt(on, ['push']).branches).find((name) => /^[\w-]+$/.test(String(name))) ?? 'main',
  );
  const repository = 'owner/repository';
  const pull_request = {
    draft: false,
    labels: [],
    title: '',
    user: { login: 'author' },
    head: { repo: { full_name: repository, fork: false } },
    base: { repo: { full_name: repository } },
  };
  const github = partial('github', {
    event_name: event,
    event: {
      action: 'synchronize',
      head_commit: { message: '' },
      repository: { fork: false, default_branch: branch },
      ...(event === 'pull_request' && { pull_request }),
    },
    ref: event === 'push' ? `refs/heads/${branch}` : 'refs/pull/1/merge',
    ref_name: event === 'push' ? branch : '1/merge',
    ref_type: 'branch',
    head_ref: event === 'push' ? '' : 'change',
    actor: 'author',
    repository,
    workspace: CHECKOUT,
    token: SECRET,
  });
  const runner = partial('runner', {
    os: SYSTEM,
    arch: process.arch.toUpperCase(),
    debug: '',
    workspace: posix.dirname(CHECKOUT),
  });
  // A cache is taken to miss, so that the step which would fill it is seen.
  const steps = computed(() => partial('steps', { outputs: partial('steps', { 'cache-hit': '' }) }));
  const unknown = Object.fromEntries(
    ['secrets', 'vars', 'needs', 'job', 'strategy'].map((name) => [name, partial(name)]),
  );
  return {
    tree,
    contexts: { ...unknown, steps, github, runner, inputs: {}, matrix: {} },
    env: RUNNER_VARIABLES,
    checkout: CHECKOUT,
    defaults: {},
    callers: [],
  };
}

function resolve(value: unknown, scope: JobScope): unknown {
  if (value instanceof Expression)
    return evaluate(value.text, { ...scope.contexts, env: partial('env', scope.env) });
  if (Array.isArray(value)) return value.map((item) => resolve(item, scope));
  return isTable(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item, scope)]))
    : value;
}

/** Gives a mark in place of what cannot be resolved, which matters only if it is used. */
function resolveLoosely(value: unknown, scope: JobScope): unknown {
  try {
    return resolve(value, scope);
  } catch (error) {
    if (!(error instanceof Unresolved)) throw error;
    return error.message === 'secrets' ? SECRET : UNKNOWN;
  }
}

function resolveEach(table: unknown, scope: JobScope): SettingsTable {
  if (table instanceof Expression) return tableAt(resolveLoosely(table, scope), []);
  return Object.fromEntries(
    Object.entries(tableAt(table, [])).map(([key, value]) => [key, resolveLoosely(value, scope)]),
  );
}

function enter(holder: SettingsTable, scope: JobScope): JobScope {
  const env = { ...scope.env, ...toVariables(resolveEach(holder.env, scope)) };
  return { ...scope, env, defaults: { ...scope.defaults, ...tableAt(holder, ['defaults', 'run']) } };
}

/** Why a job or a step does not count, if it does not. */
function findSkip(holder: SettingsTable, scope: JobScope): JobStep['skipped'] {
  const condition =
    typeof holder.if === 'string' ? new Expression(holder.if, holder.if) : (holder.if ?? true);
  try {
    if (!resolve(condition, scope)) return { reason: 'conditional', detail: `if: ${showSource(condition)}` };
    return resolve(holder['continue-on-error'], scope) === true ? { reason: 'advisory' } : undefined;
  } catch (error) {
    if (!(error instanceof Unresolved)) throw error;
    return { reason: 'unresolved', detail: `if: ${showSource(condition)}` };
  }
}

function showSource(value: unknown): string {
  const text = value instanceof Expression ? value.source : String(value);
  // The source of a block with an expression in it is still indented.
  const [indent = ''] = /^ */.exec(text) ?? [];
  return text.replaceAll(`\n${indent}`, '\n').trim();
}

function readJobs(workflow: SettingsTable, file: string, outer: JobScope): CiJob[] {
  const jobs = tableAt(workflow, ['jobs']);
  const filtered = { result: 'success', outputs: computed((name) => String(!SAYS_TO_SKIP.test(name))) };
  const needs = Object.fromEntries(
    Object.keys(jobs).map((id) => [
      id,
      FILTER_JOB.test(id) ? filtered : partial('needs', { result: 'success' }),
    ]),
  );
  const scope = enter(workflow, { ...outer, contexts: { ...outer.contexts, needs } });
  return Object.keys(jobs).flatMap((name) => {
    const job = tableAt(jobs, [name]);
    const entries = chooseEntries(job, scope).map((matrix) =>
      readJob(job, file, name, enter(job, { ...scope, contexts: { ...scope.contexts, matrix } })),
    );
    const steps = (entry: CiJob[]): number => entry.reduce((sum, each) => sum + countRun(each), 0);
    const [first = [], ...others] = entries.toSorted((a, b) => steps(b) - steps(a));
    const distinct = new Map(
      others.map((entry) => [
        JSON.stringify(
          entry.map((each) =>
            each.steps.map(({ call }) => [call?.run, call?.cwd, call?.env?.TOXENV, call?.env?.NOXSESSION]),
          ),
        ),
        entry,
      ]),
    );
    return [...first, ...[...distinct.values()].flat().map((variant) => ({ ...variant, isVariant: true }))];
  });
}

/** The entries of the job's matrix that best fit this machine. */
function chooseEntries(job: SettingsTable, scope: JobScope): unknown[] {
  const given = tableAt(job, ['strategy']).matrix;
  if (given === undefined) return [{}];
  const entries = expandMatrix(resolveEach(given, scope));
  if (entries.length === 0) return [partial('matrix')];
  const distance = (entry: SettingsTable): number => {
    const system = findSystem(job, { ...scope, contexts: { ...scope.contexts, matrix: complete(entry) } });
    return (system === SYSTEM ? 0 : system === 'Linux' ? 2 : 4) + Number(isUnusual(entry));
  };
  const distances = entries.map(distance);
  return entries.filter((_, at) => distances[at] === Math.min(...distances)).map(complete);
}

function findSystem(job: SettingsTable, scope: JobScope): string {
  const label = JSON.stringify(resolveLoosely(job['runs-on'], scope)) ?? '';
  return /windows/i.test(label) ? 'Windows' : /macos/i.test(label) ? 'macOS' : 'Linux';
}

function readJob(job: SettingsTable, file: string, name: string, scope: JobScope): CiJob[] {
  const system = findSystem(job, scope);
  const skipped =
    (system !== SYSTEM && system !== 'Linux' ? { reason: 'platform' as const, detail: system } : undefined) ??
    findSkip(job, scope) ??
    (MEASURES.test(name) || /codeql-action\/init/.test(JSON.stringify(job.steps) ?? '')
      ? { reason: 'unknown' as const, detail: 'its job measures or scans' }
      : undefined) ??
    (job.environment === undefined ? undefined : { reason: 'publishes' as const });
  if (job.uses === undefined && !Array.isArray(job.steps))
    return [
      {
        file,
        name,
        steps: [{ text: file, skipped: { reason: 'unreadable', detail: `${name} has no steps` } }],
      },
    ];
  if (job.uses === undefined) {
    const steps = readSteps(job.steps, scope).map((step) => (skipped ? { ...step, skipped } : step));
    return [{ file, name, steps, services: Object.keys(tableAt(job, ['services'])) }];
  }
  const text = showSource(job.uses);
  const path = posix.normalize(text);
  if (skipped || scope.tree.read(path) === undefined || scope.callers.includes(path))
    return [
      {
        file,
        name,
        steps: [
          { text, skipped: skipped ?? { reason: 'unreadable', detail: 'it is not in this repository' } },
        ],
      },
    ];
  return orUnreadable(path, () => {
    const called = parse(scope.tree, path, parseWorkflow);
    const inner = withInputs(tableAt(called.on, ['workflow_call', 'inputs']), job, path, scope);
    return readJobs(called, path, { ...inner, env: RUNNER_VARIABLES, defaults: {} });
  });
}

function withInputs(declared: SettingsTable, caller: SettingsTable, path: string, scope: JobScope): JobScope {
  const defaults = Object.fromEntries(
    Object.keys(declared).map((key) => [key, tableAt(declared, [key]).default ?? '']),
  );
  const inputs = complete(resolveEach({ ...defaults, ...tableAt(caller, ['with']) }, scope));
  return { ...scope, contexts: { ...scope.contexts, inputs }, callers: [...scope.callers, path] };
}

function readSteps(steps: unknown, outer: JobScope): JobStep[] {
  const scope = { ...outer };
  return asList(steps)
    .filter(isTable)
    .flatMap((step) => {
      if (step.parallel) return readSteps(step.parallel, scope);
      const text = showSource(step.run ?? step.uses ?? step.name ?? 'a step');
      if (step.run === undefined && step.uses === undefined)
        return { text, skipped: { reason: 'unreadable', detail: 'it has no `run` or `uses`' } };
      const own = enter(step, scope);
      const inputs = toVariables(resolveEach(step.with, own));
      if (text.startsWith('actions/checkout') && !inputs.repository)
        scope.checkout = posix.resolve(CHECKOUT, inputs.path ?? '');
      const name = typeof step.name === 'string' ? step.name : undefined;
      const skipped = findSkip(step, own);
      try {
        const found =
          step.uses === undefined
            ? [
                {
                  text,
                  call: readCall(
                    step,
                    resolve(step.run ?? '', own),
                    step['working-directory'] ?? own.defaults['working-directory'],
                    own,
                  ),
                },
              ]
            : readAction(step, text, inputs, own);
        return found.map((each) => ({ name, ...each, skipped: skipped ?? each.skipped }));
      } catch (error) {
        if (error instanceof Unreadable)
          return { text, name, skipped: { reason: 'unreadable', detail: error.message } };
        if (!(error instanceof Unresolved)) throw error;
        return {
          text,
          name,
          skipped: skipped ?? { reason: error.message === 'secrets' ? 'secret' : 'unresolved' },
        };
      }
    });
}

function readCall(step: SettingsTable, script: unknown, folder: unknown, scope: JobScope): CiCall {
  const shell = String(resolve(step.shell ?? scope.defaults.shell ?? 'bash', scope));
  if (step.run !== undefined && !/^(?:\S*\/)?(?:ba)?sh\b/.test(shell))
    throw new Unreadable(`it is written for ${shell}`);
  const cwd =
    posix.relative(scope.checkout, posix.resolve(CHECKOUT, String(resolve(folder ?? '.', scope)))) || '.';
  return { run: String(script), cwd, env: scope.env };
}

function readAction(step: SettingsTable, text: string, inputs: Environment, scope: JobScope): JobStep[] {
  if (!text.startsWith('./')) {
    const action = explainAction(text, inputs);
    if ('reason' in action) return [{ text, skipped: action }];
    const folder = inputs['working-directory'] ?? inputs.working_directory ?? scope.checkout;
    return action.script === '' ? [] : [{ text, call: readCall(step, action.script, folder, scope) }];
  }
  const path = ['action.yml', 'action.yaml']
    .map((name) => posix.join(text, name))
    .find((each) => scope.tree.paths.includes(each));
  if (!path || scope.callers.includes(path)) throw new Unreadable('there is no such action');
  const action = parse(scope.tree, path, parseAction);
  const { steps } = tableAt(action, ['runs']);
  if (steps === undefined) return [{ text, skipped: { reason: 'unknown' } }];
  const env = { ...scope.env, GITHUB_ACTION_PATH: posix.join(CHECKOUT, text) };
  return readSteps(steps, {
    ...withInputs(tableAt(action, ['inputs']), step, path, scope),
    env,
    defaults: {},
  });
}
