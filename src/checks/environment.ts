import type { Environment } from '../system/process.ts';

/** What toolchains need to find themselves. None holds a secret or chooses which tests run. */
const SAFE_NAMES = [
  ...['PATH', 'HOME', 'USER', 'LOGNAME', 'SHELL', 'TMPDIR', 'TZ', 'LANG', 'LANGUAGE', 'LC_ALL', 'LC_CTYPE'],
  ...['XDG_CACHE_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'LD_LIBRARY_PATH', 'PKG_CONFIG_PATH'],
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'CC', 'CXX', 'SDKROOT', 'DEVELOPER_DIR', 'JAVA_HOME'],
  ...['VIRTUAL_ENV', 'CONDA_PREFIX', 'PYENV_ROOT', 'PYENV_VERSION', 'NVM_DIR', 'VOLTA_HOME', 'PNPM_HOME'],
  ...['GOPATH', 'GOROOT', 'GOCACHE', 'GOMODCACHE', 'CGO_ENABLED', 'CARGO_HOME', 'RUSTUP_HOME'],
  ...['RUSTUP_TOOLCHAIN', 'ASDF_DIR', 'ASDF_DATA_DIR', 'MISE_DATA_DIR', 'COREPACK_HOME'],
];

/** `CI` makes jest and vitest fail a missing snapshot instead of writing it, and reject `.only`. */
const ALWAYS_SET: Environment = { CI: 'true' };

/** What shells, terminals and package managers set for themselves, and runners mention in their advice. */
const NOISE =
  /^(_|(OLD)?PWD|SHLVL|TERM\w*|COLOR\w+|\w+_COLORS?|LINES|COLUMNS|npm_\w+|INIT_CWD|NODE|NODE_OPTIONS|RUST_BACKTRACE|B3UBOT_\w+)$/;

export function checkEnvironment(shell: NodeJS.ProcessEnv, passed: readonly string[]): Environment {
  const entries = [...SAFE_NAMES, ...passed].flatMap((name) => {
    const value = shell[name];
    return value === undefined ? [] : [[name, value] as const];
  });
  return { ...ALWAYS_SET, ...Object.fromEntries(entries) };
}

/** The variables of the user's shell that checks do not get, and might miss. */
export function withheldNames(shell: NodeJS.ProcessEnv, env: Environment): string[] {
  return Object.keys(shell).filter((name) => shell[name] && !(name in env) && !NOISE.test(name));
}
