import { parse as parseYaml } from 'yaml';
import { splitWords } from '../../../syntax/shell.ts';
import type { SettingsTable } from '../../parse.ts';
import { isTable } from '../../parse.ts';
import type { CiCall, Follower } from '../command.ts';
import { asList, COMPUTED, parseArguments, parseTable } from '../command.ts';

export const PRE_COMMIT_CONFIG = '.pre-commit-config.yaml';

const PYTHON = ['python', 'pyi'];
const TEXT = ['text'];
/** What the well-known hooks run, and on which types of file. One with no types is given no files. */
const HOOKS: Record<string, [entry: string, types?: string[]]> = {
  ...Object.fromEntries(['ruff', 'ruff-check'].map((id) => [id, ['ruff check --force-exclude', PYTHON]])),
  'ruff-format': ['ruff format --check --force-exclude', PYTHON],
  ...Object.fromEntries(['black', 'black-jupyter'].map((id) => [id, ['black --check', PYTHON]])),
  isort: ['isort --check-only --filter-files', PYTHON],
  ...Object.fromEntries(
    [
      'flake8',
      'pylint',
      'pyupgrade',
      'autoflake',
      'bandit',
      'pydocstyle',
      'mypy',
      'pyright',
      'check-ast',
      'check-docstring-first',
      'check-builtin-literals',
      'django-upgrade',
      'add-trailing-comma',
      'pycln',
    ].map((id) => [id, [id, ['python']]]),
  ),
  ...Object.fromEntries(
    [
      'codespell',
      'mixed-line-ending',
      'fix-byte-order-marker',
      'check-merge-conflict',
      'detect-private-key',
      'check-case-conflict',
      'check-vcs-permalinks',
      'check-shebang-scripts-are-executable',
      'editorconfig-checker',
    ].map((id) => [id, [id, TEXT]]),
  ),
  ...Object.fromEntries(
    ['yaml', 'toml', 'json', 'xml'].map((type) => [`check-${type}`, [`check-${type}`, [type]]]),
  ),
  'debug-statements': ['debug-statement-hook', ['python']],
  'trailing-whitespace': ['trailing-whitespace-fixer', TEXT],
  'end-of-file-fixer': ['end-of-file-fixer', TEXT],
  typos: ['typos --force-exclude', TEXT],
  prettier: ['prettier --check --ignore-unknown', TEXT],
  eslint: ['eslint', ['javascript']],
  'biome-check': ['biome check'],
  markdownlint: ['markdownlint', ['markdown']],
  mdformat: ['mdformat --check', ['markdown']],
  'blacken-docs': ['blacken-docs', ['markdown', 'rst', 'python']],
  yamllint: ['yamllint', ['yaml']],
  yamlfmt: ['yamlfmt -lint', ['yaml']],
  shellcheck: ['shellcheck', ['shell']],
  shfmt: ['shfmt -d', ['shell']],
  'clang-format': ['clang-format --dry-run --Werror', ['c', 'c++']],
  actionlint: ['actionlint'],
  zizmor: ['zizmor --offline .'],
  interrogate: ['interrogate'],
  'validate-pyproject': ['validate-pyproject pyproject.toml'],
  'pyproject-fmt': ['pyproject-fmt pyproject.toml'],
  'check-manifest': ['check-manifest'],
  'uv-lock': ['uv lock --check'],
  'poetry-check': ['poetry check --lock'],
  'golangci-lint': ['golangci-lint run'],
  'go-vet': ['go vet ./...'],
  'go-fmt': ['gofmt -w', ['go']],
  fmt: ['cargo fmt --check'],
  clippy: ['cargo clippy'],
  'cargo-check': ['cargo check'],
};

/** pre-commit would clone and install each hook, so the hooks' own programs are run instead. */
export const followPreCommit: Follower = ([, command, ...args], place) => {
  const { operands, values } = parseArguments(args, /^(?:-c|--(?:config|hook-stage|from-ref|to-ref|color))$/);
  const config = parseTable(place.tree.read(values(/^(?:-c|--config)$/)[0] ?? PRE_COMMIT_CONFIG), parseYaml);
  if (command !== 'run' || !Array.isArray(config.repos)) return undefined;
  const stage = values(/^--hook-stage$/)[0]?.replace('pre-', '') ?? 'commit';
  const [only] = values(/^--files$/).length > 0 ? [] : operands;
  const skipped = place.env.SKIP?.split(',') ?? [];
  return config.repos.filter(isTable).flatMap(({ repo, rev, hooks }) =>
    asList(hooks)
      .filter(isTable)
      .flatMap((hook) => {
        const id = String(hook.id);
        const stages = asList(hook.stages ?? config.default_stages ?? stage).map((name) =>
          String(name).replace('pre-', ''),
        );
        const isRun =
          stages.includes(stage) && !skipped.includes(id) && (!only || only === id) && repo !== 'meta';
        return isRun ? callHook(hook, String(repo), String(rev), config) : [];
      }),
  );
};

function callHook(hook: SettingsTable, repo: string, rev: string, config: SettingsTable): CiCall {
  const isLocal = repo === 'local';
  const id = String(hook.id);
  const [known, knownTypes] = isLocal || !Object.hasOwn(HOOKS, id) ? [] : (HOOKS[id] ?? []);
  const entry = /^(?:pygrep|fail|docker.*)$/.test(String(hook.language)) ? undefined : (hook.entry ?? known);
  const task = { name: id, cwd: '.' };
  if (entry === undefined) return { run: [`pre-commit run ${id}`], task };

  const texts = (...values: unknown[]): string[] => values.flatMap(asList).map(String);
  const anyOf = texts(hook.types_or ?? (hook.types ? [] : knownTypes));
  const files = {
    include: texts(config.files, hook.files),
    exclude: texts(config.exclude, hook.exclude),
    types: [...texts(hook.types).map((type) => [type]), ...(anyOf.length > 0 ? [anyOf] : [])],
    excludedTypes: texts(hook.exclude_types),
  };
  const takesFiles = hook.pass_filenames !== false && (isLocal || knownTypes !== undefined);
  const [program = '', ...words] = splitWords(String(entry));
  const path = hook.language === 'script' && !/^[./]/.test(program) ? `./${program}` : program;
  const run = [path, ...words, ...texts(hook.args), ...(takesFiles ? [COMPUTED] : [])];
  return {
    run,
    cwd: '.',
    task,
    hook: { files: takesFiles ? files : undefined, repo: isLocal ? undefined : { url: repo, rev } },
  };
}
