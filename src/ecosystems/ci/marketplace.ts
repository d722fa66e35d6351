import type { NotRunReason } from '../../core/not-run.ts';
import type { Environment } from '../../os/exec.ts';
import { quoteWords } from './command.ts';

/** What the well-known actions do. */

const SETS_UP =
  /^actions\/(?:checkout|cache|upload-artifact)|(?:^|[/-])(?:setup|install|cache|toolchain)(?:$|[/-])|^(?:step-security\/harden-runner|re-actors\/alls-green|dorny\/paths-filter|tj-actions\/changed-files|nrwl\/nx-set-shas|jdx\/mise-action)/;
/** What any developer of the project has too. */
const USUAL_SETUP =
  /^actions\/|cache|toolchain|harden|green|filter|changed|shas|mise|[/-](?:node|python|go|java|uv|bun|deno|php|ruby|poetry|pdm|gradle|just|rust)\b|^pnpm\//;
const PUBLISHES =
  /publish|deploy|release|upload|push|pages|codecov|coveralls|comment|label|attest|autofix|commit|changesets|login|chromatic|sonar|scorecard/;
export const SERVICES =
  /mongo|redis|postgres|mysql|mariadb|couchdb|elasticsearch|rabbitmq|kafka|localstack|compose|minikube|kind-action/;

/** The command that an action comes down to, from its inputs. */
const COMMANDS: Record<string, (inputs: Environment) => string> = {
  'golangci/golangci-lint-action': ({ args = '', 'install-only': only }) =>
    only === 'true' || args === '--help' ? '' : `golangci-lint run ${args}`,
  'dominikh/staticcheck-action': () => 'staticcheck ./...',
  'golang/govulncheck-action': () => 'govulncheck ./...',
  'pre-commit/action': ({ extra_args = '' }) => `pre-commit run ${extra_args}`,
  'j178/prek-action': (inputs) => `pre-commit run ${inputs['extra-args'] ?? inputs.extra_args ?? ''}`,
  'crate-ci/typos': ({ files = '', config }) => `typos ${files} ${config ? `--config ${config}` : ''}`,
  'codespell-project/actions-codespell': (inputs) =>
    quoteWords([
      'codespell',
      ...asOptions(inputs, {
        skip: 'skip',
        ignore_words_list: 'ignore-words-list',
        ignore_words_file: 'ignore-words',
        exclude_file: 'exclude-file',
      }),
      ...(inputs.path?.split(' ') ?? []),
    ]),
  'embarkstudios/cargo-deny-action': ({
    command = 'check',
    arguments: args = '--all-features',
    'command-arguments': own = '',
  }) => `cargo deny ${args} ${command} ${own}`,
  'obi1kenobi/cargo-semver-checks-action': () => 'cargo semver-checks',
  'bnjbvr/cargo-machete': () => 'cargo machete',
  'actions-rs/cargo': ({ command, args = '' }) => `cargo ${command} ${args}`,
  'actions-rs/clippy-check': ({ args = '' }) => `cargo clippy ${args}`,
  'actions-rust-lang/rustfmt': () => 'cargo fmt --all --check',
  'astral-sh/ruff-action': ({ args = 'check', src = '' }) => `ruff ${args} ${src}`,
  'chartboost/ruff-action': ({ args = 'check', src = '' }) => `ruff ${args} ${src}`,
  'psf/black': ({ options = '--check --diff', src = '.' }) => `black ${options} ${src}`,
  'isort/isort-action': ({ configuration = '--check-only --diff' }) => `isort ${configuration} .`,
  'jakebailey/pyright-action': (inputs) => `pyright ${inputs['extra-args'] ?? ''}`,
  'hynek/build-and-inspect-python-package': ({ path = '.' }) => `pyproject-build ${path}`,
  'zizmorcore/zizmor-action': (inputs) =>
    quoteWords([
      'zizmor',
      '--offline',
      ...asOptions(inputs, { persona: 'persona', 'min-severity': 'min-severity', config: 'config' }),
      '.',
    ]),
  'raven-actions/actionlint': () => 'actionlint',
  'reviewdog/action-actionlint': () => 'actionlint',
  'hadolint/hadolint-action': ({ dockerfile = 'Dockerfile' }) => `hadolint ${dockerfile}`,
  'davidanson/markdownlint-cli2-action': ({ globs = '*.{md,markdown}' }) =>
    quoteWords(['markdownlint-cli2', ...globs.trim().split('\n')]),
  'streetsidesoftware/cspell-action': ({ files = '**' }) =>
    quoteWords(['cspell', ...files.trim().split('\n')]),
  'gradle/gradle-build-action': ({ arguments: args }) => (args ? `./gradlew ${args}` : ''),
  'nick-fields/retry': ({ command = '' }) => command,
  'bahmutov/npm-install': () => 'npm ci',
  'ramsey/composer-install': (inputs) =>
    /highest|lowest/.test(inputs['dependency-versions'] ?? '') ? 'composer update' : 'composer install',
  'ruby/setup-ruby': (inputs) => (inputs['bundler-cache'] === 'true' ? 'bundle install --deployment' : ''),
  'pnpm/action-setup': ({ run_install }) => (run_install === 'true' ? 'pnpm install' : ''),
};

function asOptions(inputs: Environment, options: Environment): string[] {
  return Object.entries(options).flatMap(([input, option]) =>
    inputs[input] ? `--${option}=${inputs[input]}` : [],
  );
}

/** The script that stands for an action, which is empty for one that only sets the machine up. */
export function explainAction(
  uses: string,
  inputs: Environment,
): { script: string } | { reason: NotRunReason } {
  const name = uses.replace(/@.*/, '').toLowerCase();
  if (Object.hasOwn(COMMANDS, name)) return { script: COMMANDS[name]?.(inputs) ?? '' };
  if (SERVICES.test(name)) return { reason: 'service' };
  if (SETS_UP.test(name)) return USUAL_SETUP.test(name) ? { script: '' } : { reason: 'installs' };
  if (name === 'actions/download-artifact') return { reason: 'earlier_step' };
  return { reason: PUBLISHES.test(name) ? 'publishes' : 'unknown' };
}
