import picomatch from 'picomatch';
import { parse as parseYaml } from 'yaml';
import { errorMessage } from '../../core/errors.ts';
import { firstLine } from '../../core/text.ts';
import type { Environment } from '../../os/exec.ts';
import type { SettingsTable } from '../parse.ts';
import { isTable, tableAt } from '../parse.ts';
import type { Folder } from '../runner.ts';
import type { CiJob, JobStep } from './command.ts';
import { asList, CHECKOUT, matchesPattern, toVariables, UNKNOWN } from './command.ts';
import { evaluate, Unresolved } from './expressions.ts';
import { expandMatrix } from './matrix.ts';

export const GITLAB_CONFIG = '.gitlab-ci.yml';

const KEYWORDS =
  /^(?:\.|(?:default|include|stages|variables|workflow|image|services|cache|before_script|after_script|spec)$)/;
const REFERENCE = {
  tag: '!reference',
  collection: 'seq',
  resolve: (path: { toJSON(): unknown }) => ({ reference: path.toJSON() }),
} as const;
const DEEPEST = 10;
const PROJECT: Environment = {
  CI: 'true',
  GITLAB_CI: 'true',
  CI_PROJECT_DIR: CHECKOUT,
  CI_DEFAULT_BRANCH: 'main',
};
/** The pipelines that count: that of a merge request, and those of a push to a branch. */
const PIPELINES: Environment[] = [
  {
    CI_PIPELINE_SOURCE: 'merge_request_event',
    CI_MERGE_REQUEST_IID: '1',
    CI_MERGE_REQUEST_ID: '1',
    CI_COMMIT_REF_NAME: 'change',
  },
  ...['change', 'main'].map((branch) => ({
    CI_PIPELINE_SOURCE: 'push',
    CI_COMMIT_BRANCH: branch,
    CI_COMMIT_REF_NAME: branch,
  })),
];

export function readGitlab(tree: Folder): CiJob[] {
  const unread: CiJob[] = [];
  const config = readConfig(tree, GITLAB_CONFIG, [], unread);
  const jobs = Object.keys(config).filter((name) => !KEYWORDS.test(name) && isTable(config[name]));
  return [...unread, ...jobs.flatMap((name) => readJob(config, name))];
}

function readConfig(tree: Folder, file: string, callers: readonly string[], unread: CiJob[]): SettingsTable {
  const refuse = (text: string, detail: string): SettingsTable => {
    unread.push({ file, steps: [{ text, skipped: { reason: 'unreadable', detail } }] });
    return {};
  };
  let config: unknown;
  try {
    config = parseYaml(tree.read(file) ?? '', {
      merge: true,
      customTags: [REFERENCE],
      logLevel: 'error',
      uniqueKeys: false,
    });
    JSON.stringify(config);
  } catch (error) {
    return refuse(file, firstLine(errorMessage(error)));
  }
  if (!isTable(config)) return refuse(file, 'it has no jobs');
  const included = asList(config.include).flatMap((entry) => {
    const pattern = String(isTable(entry) ? (entry.local ?? Object.values(entry).join(' ')) : entry);
    const paths = tree.paths.filter((path) =>
      picomatch.isMatch(path, pattern.replace(/^\//, '') || ' ', { dot: true }),
    );
    if (paths.length === 0) return refuse(`include: ${pattern}`, 'it is not in this repository');
    return paths.flatMap((path) =>
      path === file || callers.includes(path) ? [] : readConfig(tree, path, [...callers, file], unread),
    );
  });
  return [...included, config].filter(isTable).reduce(mergeDeeply, {});
}

function mergeDeeply(base: SettingsTable, over: SettingsTable): SettingsTable {
  const merged = Object.entries(over).map(([key, value]) => [
    key,
    isTable(value) ? mergeDeeply(tableAt(base, [key]), value) : value,
  ]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** `undefined` if the job extends one that is not here. */
function extend(config: SettingsTable, name: string, depth = 0): SettingsTable | undefined {
  const job = config[name];
  if (!isTable(job) || depth > DEEPEST) return undefined;
  const parents = asList(job.extends).map((parent) => extend(config, String(parent), depth + 1));
  return parents.every(isTable) ? [...parents.filter(isTable), job].reduce(mergeDeeply, {}) : undefined;
}

function dereference(config: SettingsTable, value: unknown, depth = 0): unknown[] {
  return asList(value).flatMap((item) => {
    if (!isTable(item) || !Array.isArray(item.reference)) return [item];
    const path = item.reference.map(String);
    const target = depth > DEEPEST ? undefined : tableAt(config, path.slice(0, -1))[path.at(-1) ?? ''];
    return dereference(config, target ?? UNKNOWN, depth + 1);
  });
}

function readJob(config: SettingsTable, name: string): CiJob[] {
  const own = extend(config, name);
  const file = GITLAB_CONFIG;
  if (!own?.script)
    return [
      {
        file,
        name,
        steps: [
          { text: name, skipped: { reason: 'unreadable', detail: 'its script is not in this repository' } },
        ],
      },
    ];
  const job = {
    before_script: config.before_script,
    services: config.services,
    ...tableAt(config, ['default']),
    ...own,
  } as SettingsTable;
  const given = Object.entries({ ...tableAt(config, ['variables']), ...tableAt(job, ['variables']) });
  const variables = toVariables(
    Object.fromEntries(given.map(([key, value]) => [key, isTable(value) ? value.value : value])),
  );
  const entries = asList(tableAt(job, ['parallel']).matrix)
    .filter(isTable)
    .flatMap(expandMatrix);
  const services = asList(job.services).map((service) => String(isTable(service) ? service.name : service));
  // The lines of a job share one shell.
  const run = dereference(config, [job.before_script, job.script].filter(Boolean)).join('\n');
  return (entries.length > 0 ? entries : [{}]).map((entry, at) => {
    const env = { ...PROJECT };
    for (const [key, value] of Object.entries({ ...variables, ...toVariables(entry) }))
      env[key] = value.replace(
        /\$\{?(\w+)\}?/g,
        (_, other: string) => env[other] ?? variables[other] ?? UNKNOWN,
      );
    const skipped = findSkip(job, dereference(config, job.rules).filter(isTable), env, name);
    return {
      file,
      name,
      services,
      isVariant: at > 0,
      steps: [{ text: run, name, call: { run, env }, skipped }],
    };
  });
}

function findSkip(
  job: SettingsTable,
  rules: readonly SettingsTable[],
  env: Environment,
  name: string,
): JobStep['skipped'] {
  if (job.environment || job.release || job.pages || name === 'pages') return { reason: 'publishes' };
  if (/windows/i.test(asList(job.tags).join())) return { reason: 'platform', detail: 'Windows' };
  const only = asList(isTable(job.only) ? job.only.refs : job.only);
  if (
    only.length > 0 &&
    only.every((ref) => /^(?:tags|schedules|web|api|triggers|pipelines)$|^\/\^?v/.test(String(ref)))
  )
    return { reason: 'conditional', detail: `only: ${only.join(', ')}` };
  try {
    const outcomes = PIPELINES.flatMap((pipeline): SettingsTable[] => {
      const rule =
        rules.length === 0
          ? {}
          : rules.find((each) => each.if === undefined || holds(String(each.if), { ...env, ...pipeline }));
      const settings = { ...job, ...rule };
      return rule && !/^(?:never|manual|on_failure)$/.test(String(settings.when)) ? [settings] : [];
    });
    if (outcomes.length === 0) return { reason: 'conditional', detail: 'by its rules' };
    return outcomes.every(({ allow_failure }) => allow_failure === true) ? { reason: 'advisory' } : undefined;
  } catch (error) {
    if (!(error instanceof Unresolved)) throw error;
    return { reason: 'unresolved', detail: 'its rules' };
  }
}

/** A rule has the operators of GitHub's expressions, once its variables and its patterns are filled in. */
function holds(condition: string, variables: Environment): boolean {
  const quote = (text: string | undefined): string =>
    text === undefined ? 'null' : `'${text.replaceAll("'", "''")}'`;
  const expression = condition.replace(
    /\$\{?(\w+)\}?(?:\s*([=!])~\s*\/((?:[^/\\]|\\.)*)\/i?)?|"([^"]*)"|'([^']*)'/g,
    (_, name?: string, sign?: string, pattern = '', double?: string, single?: string) => {
      if (!name) return quote(double ?? single);
      return sign
        ? String(matchesPattern(pattern, variables[name] ?? '') === (sign === '='))
        : quote(variables[name]);
    },
  );
  return Boolean(evaluate(expression, {}));
}
