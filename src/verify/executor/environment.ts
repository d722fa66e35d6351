import { collect } from '../../ecosystems/index.ts';
import type { Environment } from '../../os/exec.ts';

/** What toolchains need to find themselves. None holds a secret or chooses which tests run. */
const SAFE_NAMES = [
  ...['PATH', 'HOME', 'USER', 'LOGNAME', 'SHELL', 'TMPDIR', 'TZ', 'LANG', 'LANGUAGE', 'LC_ALL', 'LC_CTYPE'],
  ...['XDG_CACHE_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'LD_LIBRARY_PATH'],
  ...['ASDF_DIR', 'ASDF_DATA_DIR', 'MISE_DATA_DIR'],
  ...collect(({ toolchain }) => toolchain?.variables),
];

/** What toolchains need to download: whom to trust, and where to ask. */
const NETWORK_NAMES = [
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'CURL_CA_BUNDLE', 'GIT_SSL_CAINFO', 'NIX_SSL_CERT_FILE'],
  ...['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]),
  ...collect(({ toolchain }) => toolchain?.networkVariables),
];
/** An address with a login in it is a secret, and is passed only by name. */
const LOGIN = /^[^/]*@|\/\/[^/]*@/;

/** `CI` makes jest and vitest fail a missing snapshot instead of writing it, and reject `.only`. */
const ALWAYS_SET: Environment = { CI: 'true' };

/** What shells, terminals and package managers set for themselves, and runners mention in their advice. */
const NOISE =
  /^(_|(OLD)?PWD|SHLVL|TERM\w*|COLOR\w+|\w+_COLORS?|LINES|COLUMNS|npm_\w+|INIT_CWD|NODE|NODE_OPTIONS|RUST_BACKTRACE|B3UBOT_\w+)$/;

export function checkEnvironment(shell: NodeJS.ProcessEnv, passed: readonly string[]): Environment {
  const network = NETWORK_NAMES.filter((name) => !LOGIN.test(shell[name] ?? ''));
  const entries = [...SAFE_NAMES, ...network, ...passed].flatMap((name) => {
    const value = shell[name];
    return value === undefined ? [] : [[name, value] as const];
  });
  return { ...ALWAYS_SET, ...Object.fromEntries(entries) };
}

/** The variables of the user's shell that checks do not get, and might miss. */
export function withheldNames(shell: NodeJS.ProcessEnv, env: Environment): string[] {
  return Object.keys(shell).filter((name) => shell[name] && !(name in env) && !NOISE.test(name));
}

const ABSENCE =
  /\b(?:(?:un)?set|missing|(?:un)?defined|require[ds]?|must|needs?|no|None|empty|export|provide|configured|variable|KeyError|(?:get)?env|environ\w*|unbound|not found)\b/i;

/**
 * The withheld variables that a text speaks of as absent. Where the text `isReason` for a skip, a name that
 * is no plain word is enough.
 */
export function variablesMissed(
  text: string,
  withheld: ReadonlySet<string>,
  { isReason = false } = {},
): string[] {
  const named = text.split('\n').flatMap((line) => {
    const speaksOfAbsence = ABSENCE.test(line);
    if (!speaksOfAbsence && !isReason) return [];
    return (line.match(/\w+/g) ?? []).filter(
      (word) => withheld.has(word) && (speaksOfAbsence || word.includes('_')),
    );
  });
  return [...new Set(named)].filter((name) => !doesWithout(text, name));
}

/** Code that sets a variable itself, or has a default for it, does not depend on the shell's. */
function doesWithout(code: string, name: string): boolean {
  const inCall = `(?:(?:set|del|stub)env|environ\\.pop)\\(["']${name}\\b|(?:get|getenv)\\(["']${name}["'], *["']?\\w`;
  return new RegExp(`${inCall}|env(?:iron)?\\W{1,2}${name}["'\\]]* *(?:=[^=]|\\?\\?)`, 'i').test(code);
}

export function asWithheld(names: readonly string[]): string {
  return `${names.join(', ')}, which your shell has but ${names.length > 1 ? 'were' : 'was'} withheld from the check`;
}

export function passingOn(names: readonly string[]): string {
  return `add \`env: [${names.join(', ')}]\` to b3ubot.yaml`;
}
