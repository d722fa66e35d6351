import { posix } from 'node:path';
import type { Environment } from '../../os/exec.ts';
import type { Recognized } from '../ecosystem.ts';
import { firstAnswer } from '../index.ts';
import type { CiCommand, Role, ToolKind } from './command.ts';

/** A program that is judged by its exit code. A pattern is matched against the start of a command line. */
interface ToolRow {
  pattern: string;
  role: Role;
  /** `*` stands for the program's name. */
  install?: string;
  /** The flags with which it writes, beside the usual ones. */
  writesWith?: RegExp;
  /** The flags without which it writes. */
  checksWith?: RegExp;
  /** What makes it mend what it finds, in place of `checksWith`. */
  fixWith?: string[];
}

const NPM = 'npm install -D *';
const PIP = 'pip install *';
const CARGO = 'cargo install *';
const GEM = 'bundle install';
const COMPOSER = 'composer install';

function rows(role: Role, install: string | undefined, patterns: string): ToolRow[] {
  return patterns.split(/,\s+/).map((pattern) => ({ pattern, role, install }));
}

function formatter(
  pattern: string,
  install: string | undefined,
  flags: string,
  ...fixWith: string[]
): ToolRow {
  return { pattern, role: 'format', install, checksWith: new RegExp(`^(?:${flags})(?:=|$)`), fixWith };
}

function linter(pattern: string, install: string | undefined, ...fixWith: string[]): ToolRow {
  return { pattern, role: 'lint', install, fixWith };
}

const ANY = '(?: \\S+)*?';
/** A build tool runs any task that it is given, so each must be one that is known to check or to build. */
const GRADLE_TASK =
  '(?:\\S*:)?(?:clean|build|assemble\\w*|compile\\w*|\\w*(?:[tT]est|[cC]heck|[lL]int)\\w*(?<!Apply|Format)|detekt\\w*|javadoc|jacoco\\w*|kover\\w*)';
const MAVEN_GOAL =
  '(?:clean|validate|(?:test-)?compile|test|package|verify|\\S+:(?:check\\S*|report|cmp|compare|analyze)|javadoc:\\w+)';
const JVM_OPTION =
  '(?:-[xpfsPTD]|-pl|--(?:tests|console|warning-mode|project-dir|projects|file|settings|activate-profiles|threads))';
const JS_MANAGER = '(?:npm|pnpm|yarn|bun)';

/** The first row that matches decides, so what must never run comes first. */
const TOOLS: readonly ToolRow[] = [
  ...rows(
    'inert',
    undefined,
    `\\S+ (?:--version|-V|--help)$, go version, (?:node|npm|pnpm|yarn|php|ruby|rustc) -v$`,
  ),

  ...rows(
    'publishes',
    undefined,
    `(?:npm|pnpm|yarn|bun|deno|jsr|cargo|poetry|uv|flit|hatch|pdm|lerna|changeset|vsce|ovsx|pkg-pr-new|gem|dotnet|twine|mkdocs|docker|helm|nx|maturin)${ANY} (?:publish|upload|push|deploy|gh-deploy|release),
    git (?:push|commit|tag), (?:mvnw?|gradlew?|rake|sbt)${ANY} (?!-)\\S*(?:[dD]eploy|[pP]ublish|[rR]elease(?=:| |$)|[uU]pload|[pP]ush|sonar|jib|coveralls)\\S*,
    semantic-release, release-it, np, goreleaser, gh-pages, gh, vercel, netlify, wrangler, firebase, surge, aws, gcloud,
    az, kubectl, scp, ssh, codecov, codecovcli, coveralls, goveralls, chromatic, mike, terraform apply`,
  ),
  ...rows(
    'service',
    undefined,
    `docker(?:-| )compose${ANY} (?:up|start), docker run${ANY} (?:-d|--detach), redis-server, pg_ctl, mongod, systemctl, service, start-server-and-test, wait-on`,
  ),
  ...rows(
    'network',
    undefined,
    `${JS_MANAGER}(?: npm)? (?:audit|outdated), cargo (?:audit|outdated), pip-audit, safety, snyk, lychee, composer audit, bundle-audit, sphinx-build${ANY} linkcheck`,
  ),
  { pattern: `go mod tidy${ANY} -diff`, role: 'lint' },
  ...rows(
    'installs',
    undefined,
    `${JS_MANAGER}${ANY} (?:ci|i|install|add|remove|uninstall|update|up|upgrade|link|dedupe|rebuild|prune|config|set), yarn(?: -\\S+)*$,
    (?:pip[\\d.]*|pipx|uv|poetry|pdm|pipenv|conda|mamba|gem|bundle|composer|cargo|go|deno|dotnet|playwright|cypress|pre-commit|mise)(?: -\\S+| pip| tool| python| mod| workload)* (?:install|uninstall|sync|add|remove|require|update|get|download|restore|fetch|binstall|venv|lock|config|generate-lockfile),
    mvnw?${ANY} install, sudo, apt, apt-get, apk, brew, choco, dnf, yum, corepack, rustup, nvm, venv, virtualenv, ensurepip, husky`,
  ),
  ...rows(
    'earlier_step',
    undefined,
    `coverage${ANY} --fail-under\\S*, coverage report, (?:nyc|c8) check-coverage, diff-cover`,
  ),
  ...rows('diff', undefined, `git(?: --no-pager)? diff(?:-index|-files)?${ANY} (?:--exit-code|--quiet)`),
  ...rows(
    'unknown',
    undefined,
    `gradlew?${ANY}(?<! ${JVM_OPTION}) (?!-|${GRADLE_TASK}(?: |$))\\S+, mvnw?${ANY}(?<! ${JVM_OPTION}) (?!-|${MAVEN_GOAL}(?: |$))\\S+`,
  ),
  ...rows(
    'files',
    undefined,
    'rm, rimraf, premove, del-cli, mkdir, mkdirp, cp, cpy, copyfiles, ncp, mv, ln, touch, chmod, tee, git add, git update-index',
  ),
  ...rows('rewrites', undefined, `sed${ANY} (?:-[a-zA-Z]*i\\S*|--in-place\\S*)`),
  ...rows('assertion', undefined, 'test, \\[, grep, egrep, rg, diff, cmp, false, exit (?!0)\\S+'),
  ...rows(
    'inert',
    undefined,
    `echo, printf, true, :, exit, return, set, shopt, shift, read, break, continue, pwd, ls, cat, head, tail, wc, sort, uniq, cut, tr, sed, awk, jq, find, which, type, date, sleep,
    nproc, uname, dirname, basename, realpath, readlink, env$, printenv, du, tput, hash, git(?: --no-pager)? (?:diff|status|log|show|ls-files|rev-parse|describe|grep), go (?:env|list|clean -testcache|tool cover), cargo (?:metadata|tree), php -v,
    cmake(?!.* (?:--build|--install|-[EP])(?: |$)), coverage (?:xml|html|json|lcov|combine|erase), (?:nyc|c8) report, deno coverage, (?:pip|uv pip) (?:list|freeze), npm ls`,
  ),

  formatter('prettier', NPM, '--check|-c|-l|--list-different', '--write'),
  formatter('oxfmt', NPM, '--check|--list-different'),
  formatter('black', PIP, '--check|--diff'),
  formatter('isort', PIP, '--check|--check-only|-c|--diff'),
  formatter('ruff format', PIP, '--check|--diff'),
  formatter('yapf', PIP, '--diff|-d', '--in-place'),
  formatter('(?:mdformat|nixfmt|stylua|rustfmt|mix format|zig fmt|forge fmt)', undefined, '--check'),
  formatter('(?:cmake-format|gersemi|docformatter|autoflake)', PIP, '--check', '--in-place'),
  formatter('cargo fmt', 'rustup component add rustfmt', '--check'),
  formatter('(?:deno|taplo|tombi) (?:fmt|format)', undefined, '--check|--diff'),
  formatter('(?:terraform|tofu) fmt', undefined, '-check|-diff'),
  { ...formatter('(?:gofmt|gofumpt|goimports|shfmt)', undefined, '-l|-d', '-w'), writesWith: /^-w$/ },
  formatter('clang-format(?:-\\d+)?', undefined, '--dry-run|-n|--?Werror', '-i'),
  formatter('yamlfmt', undefined, '-lint|-dry'),
  formatter('dotnet format', undefined, '--verify-no-changes|--check'),
  formatter('dart format', undefined, '--set-exit-if-changed|--output'),
  formatter('php-cs-fixer fix', COMPOSER, '--dry-run|--diff'),
  formatter('pint', COMPOSER, '--test'),
  formatter('rector', COMPOSER, '--dry-run'),
  formatter('cog', 'pip install cogapp', '--check', '-r'),
  formatter('sort-package-json', NPM, '--check|-c'),
  ...rows('format', NPM, 'dprint check, editorconfig-checker'),
  ...rows('format', COMPOSER, 'php-cs-fixer check'),

  ...[
    'eslint',
    'oxlint',
    'xo',
    'standard',
    'ts-standard',
    'semistandard',
    'stylelint',
    'markdownlint(?:-cli2)?',
    'next lint',
  ].map((pattern) => linter(pattern, NPM, '--fix')),
  linter('biome (?:check|lint|format)', 'npm install -D @biomejs/biome', '--write'),
  linter('ruff check', PIP, '--fix'),
  linter('golangci-lint run', 'install golangci-lint, from https://golangci-lint.run', '--fix'),
  {
    ...linter('(?:rubocop|rake rubocop$)', GEM),
    writesWith: /^(?:-[aAx]|--auto-?correct.*|--auto-gen-config)$/,
  },
  { pattern: 'codespell', role: 'lint', install: PIP, writesWith: /^-w$/ },
  { pattern: 'typos', role: 'lint', install: PIP, writesWith: /^-w$/ },
  ...rows(
    'lint',
    NPM,
    'biome ci, knip, sherif, cspell, depcheck, madge, depcruise, jshint, tslint, ls-lint, secretlint, lockfile-lint, manypkg check, syncpack (?:lint|list-mismatches), ng lint, ts-scripts (?:lint|check), markdown-link-check, textlint, installed-check',
  ),
  ...rows(
    'lint',
    PIP,
    `flake8, pylint, pyflakes, pycodestyle, pydocstyle, pydoclint, bandit, vulture, deptry, interrogate, yamllint, doc8, rstcheck, sphinx-lint, slotscheck, lint-imports, validate-pyproject, check-manifest, zizmor, sqlfluff lint, cpplint, check-jsonschema, towncrier${ANY} (?:--draft|check)`,
  ),
  ...rows(
    'lint',
    'pip install pre-commit-hooks',
    'check-(?:yaml|toml|json|xml|ast|case-conflict|merge-conflict|symlinks|docstring-first|builtin-literals|executables-have-shebangs|shebang-scripts-are-executable|vcs-permalinks), debug-statement-hook, detect-private-key, name-tests-test',
  ),
  ...rows('lint', 'rustup component add clippy', 'cargo clippy'),
  ...rows('lint', CARGO, 'cargo (?:deny|machete|shear|udeps|semver-checks), cargo sort(?: \\S+)*? --check'),
  ...rows('lint', GEM, 'standardrb, brakeman, reek, rake (?:standard|lint)$'),
  ...rows('lint', COMPOSER, 'phpcs, parallel-lint, phpmd'),
  ...rows(
    'lint',
    undefined,
    `go vet, go mod verify, staticcheck, revive, golint, gosec, errcheck, govulncheck, deno lint, shellcheck, actionlint, hadolint, cppcheck, buf lint, swiftlint, ktlint, mix credo, (?:dart|flutter) analyze, composer validate, poetry check,
    php${ANY} -l, (?:ba)?sh -n, node (?:--check|-c), ruby -w?c, python3 -m (?:compileall|py_compile), python3 manage\\.py check, python3 manage\\.py makemigrations${ANY} --check`,
  ),

  ...rows('types', 'npm install -D typescript', 'tsc'),
  ...rows(
    'types',
    NPM,
    'tsgo, vue-tsc, svelte-check, tsd, tstyche, flow check, astro check, nux[ti] typecheck, type-coverage',
  ),
  ...rows('types', PIP, 'mypy, pyright, basedpyright, ty check, pyrefly check, pytype'),
  ...rows('types', 'pip install mypy', 'stubtest'),
  ...rows('types', COMPOSER, 'phpstan, psalm'),
  ...rows('types', GEM, 'srb tc, steep check'),
  ...rows('types', undefined, 'cargo check, deno check'),

  ...rows(
    'test',
    NPM,
    'jest, vitest(?! (?:bench|dev|watch|init)), mocha, ava, tap, tape, uvu, jasmine, qunit, borp, ts-scripts (?:test|specs), react-scripts test, playwright test',
  ),
  ...rows('test', PIP, 'pytest, nose2, behave'),
  ...rows('test', GEM, 'rspec, cucumber, rails test, rake(?: (?:test|spec|default)(?::\\w+)?)*$'),
  ...rows('test', COMPOSER, 'phpunit, pest, simple-phpunit'),
  ...rows('test', CARGO, 'cargo nextest run'),
  ...rows(
    'test',
    undefined,
    `(?:node|tsx)(?: -\\S+(?: [^-]\\S*)?)*? --test, python3 -m (?:unittest|doctest), python3 manage\\.py test, (?:go|cargo|deno|bun|dotnet|swift|mix|dart|flutter|zig build|sbt|bazel|meson) test, ctest, cmake --build, bats,
    mvnw?${ANY} (?:test|verify|package), gradlew?${ANY} \\S*(?:[tT]est|check|build)`,
  ),
  ...rows(
    'lint',
    undefined,
    `mvnw?${ANY} \\S+:check\\S*, gradlew?${ANY} \\S*(?:Check|lint|detekt|checkstyle\\w*)`,
  ),

  ...rows('artifact', NPM, 'publint, attw, size-limit, bundlewatch, es-check'),
  ...rows('artifact', PIP, 'twine check, check-wheel-contents'),
  ...rows(
    'build',
    NPM,
    `rollup, rolldown, zshy, ng-packagr, api-extractor run, tsc-alias, dts-bundle-generator, browserify, terser, uglifyjs, webpack(?! serve), esbuild, tsup, tsdown, unbuild, obuild, babel, swc, microbundle, tshy, bunchee, pkgroll, typedoc, svelte-package, sass, postcss, tailwindcss, (?:vite|next|nuxt|nuxi|astro|parcel|ng|nest|ncc|rslib|rsbuild|rspack|remix|react-router|react-scripts|ts-scripts|vitepress|docusaurus|storybook|gatsby|vue-cli-service) build`,
  ),
  ...rows('build', 'pip install build', 'pyproject-build'),
  ...rows('build', 'pip install sphinx', 'sphinx-build'),
  ...rows('build', PIP, '(?:mkdocs|uv|poetry|hatch|flit|pdm|maturin) build'),
  ...rows(
    'build',
    undefined,
    `(?:go|cargo|bun|dotnet|swift|zig|gem|mdbook|jekyll) build, rdoc, yard doc, doxygen, cargo doc, deno (?:compile|doc), mix compile, hugo(?: -\\S+)*$, mvnw?${ANY} compile, gradlew?${ANY} assemble, cc, gcc, g\\+\\+, clang, javac`,
  ),

  ...rows(
    'rewrites',
    NPM,
    'automd, doctoc, graphql-codegen, openapi-typescript, prisma generate, svelte-kit sync, (?:nux[ti]) prepare, (?:next|react-router) typegen, astro sync, dprint fmt, lingui (?:compile|extract), json -I',
  ),
  ...rows(
    'rewrites',
    PIP,
    'pyupgrade, pycln, autopep8, blacken-docs, django-upgrade, add-trailing-comma, reorder-python-imports, pyproject-fmt, nbstripout',
  ),
  ...rows(
    'rewrites',
    'pip install pre-commit-hooks',
    '(?:trailing-whitespace|end-of-file|requirements-txt|double-quote-string)-fixer, mixed-line-ending, fix-byte-order-marker, pretty-format-json',
  ),
  ...rows(
    'rewrites',
    undefined,
    'go (?:generate|fmt|mod tidy|mod vendor), (?:buf|sqlc) generate, protoc, mockgen, mockery, stringer, controller-gen, python3 manage\\.py compilemessages',
  ),
];

const PATTERNS = TOOLS.map((tool) => ({ tool, start: new RegExp(`^(?:${tool.pattern})(?= |$)`) }));

const WRITES =
  /^--(?:fix(?:-only)?|write(?:-changes)?|apply(?:-unsafe)?|in-place|update-?[sS]napshots?|snapshot-update|test-update-snapshots|bless|add-noqa|generate-baseline)(?:=true)?$/;
/** With these a rewriting run fails if it changed anything, as one in check mode does. */
const FAILS_ON_CHANGE = /^--exit-non-zero-on-(?:fix|format)$/;
const NEVER_ENDS = /^(?:--watch(?:All)?|--serve|--ui|--open)$/;
const SHORT_WRITES: Record<string, string> = { prettier: '-w', jest: '-u', vitest: '-u', ava: '-u' };
const HAS_SUBCOMMANDS = /^(?:go|cargo|deno|bun|dotnet|mix|dart|ruff|terraform|zig|swift|rake)$/;

export type Classified = Pick<CiCommand, 'role' | 'name' | 'needs' | 'fix' | 'builtIn' | 'argv'>;

/** What a command line does, if it is that of a known program. A `hook` is known to fail when it would write. */
export function classify(words: readonly string[], { isHook = false } = {}): Classified | undefined {
  const [path = '', ...given] = words;
  const program = posix.basename(path);
  const line = [program, ...given].map((word) => word.replace(/\s/g, '_')).join(' ');
  const tool = PATTERNS.find(({ start }) => start.test(line))?.tool;
  const recognize = (args: readonly string[]): Recognized | undefined =>
    firstAnswer((ecosystem) => ecosystem.recognize?.([program, ...args]));
  const role = tool?.role ?? (recognize(given) && 'test');
  if (!role) return undefined;

  const subcommand = HAS_SUBCOMMANDS.test(program) ? given[0] : undefined;
  const name = [program, ...(subcommand ? [subcommand] : [])].join('_');
  const found = { role, name, argv: [...words], needs: listNeeds(path, subcommand, tool?.install) };
  if (!isCheck(role) && role !== 'build') return found;
  if (given.some((word) => NEVER_ENDS.test(word))) return { ...found, role: 'unknown' };

  const writes = (word: string): boolean =>
    WRITES.test(word) || SHORT_WRITES[program] === word || tool?.writesWith?.test(word) === true;
  const reports = role === 'lint' && (isHook || given.some((word) => FAILS_ON_CHANGE.test(word)));
  const args = reports ? given.filter((word) => !writes(word) && !FAILS_ON_CHANGE.test(word)) : given;
  const checks = (word: string): boolean => tool?.checksWith?.test(word) === true;
  if (args.some((word) => FAILS_ON_CHANGE.test(word)))
    return classify([path, ...args.map((word) => (FAILS_ON_CHANGE.test(word) ? '--check' : word))]);
  if (args.some(writes) || (tool?.checksWith && !args.some(checks))) return { ...found, role: 'rewrites' };

  const fix =
    tool?.fixWith?.length || tool?.checksWith
      ? [path, ...withFix(args, checks, tool.fixWith ?? [])]
      : undefined;
  const builtIn = recognize(args);
  return { ...found, argv: [path, ...args], builtIn, fix: builtIn?.fix ?? fix };
}

export function isCheck(role: Role): role is ToolKind {
  return ['format', 'lint', 'types', 'test', 'artifact'].includes(role);
}

/** Go's tools take no flag after a path, so the new flags stand where the old ones stood. */
function withFix(
  args: readonly string[],
  checks: (word: string) => boolean,
  flags: readonly string[],
): string[] {
  const at = args.findIndex(checks);
  const kept = args.filter((word) => !checks(word));
  return kept.toSpliced(at < 0 ? kept.length : at, 0, ...flags);
}

function listNeeds(path: string, subcommand: string | undefined, install: string | undefined): Environment {
  if (path === 'exit' || path === '[') return {};
  const isPlugin = path === 'cargo' && install !== undefined;
  const program = isPlugin ? `cargo-${subcommand}` : path;
  return { [program]: (install ?? 'install *, or put it on PATH').replace('*', posix.basename(program)) };
}
