import type { Environment } from '../os/exec.ts';

/** What any program needs to find itself, its settings and the user's language. */
const BASICS = [
  ...['PATH', 'HOME', 'USER', 'LOGNAME', 'SHELL', 'TMPDIR', 'TZ', 'LANG', 'LC_*', 'XDG_*'],
  ...['VOLTA_HOME', 'ASDF_*', 'MISE_DATA_DIR', 'PYENV_*', 'SSL_CERT_*', 'NODE_EXTRA_CA_CERTS'],
  ...['NODE_USE_SYSTEM_CA', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'AWS_CA_BUNDLE'],
];

/** How an agent tells its children that they run inside it. Some refuse to start on seeing their own. */
const OUTER_AGENT_MARKERS = [
  ...['CLAUDECODE', 'CLAUDE_CODE_ENTRYPOINT', 'CLAUDE_CODE_SESSION_*', 'CLAUDE_CODE_MESSAGING_*'],
  ...['CLAUDE_CODE_SSE_PORT', 'CLAUDE_PROJECT_DIR', 'CODEX_SANDBOX*', 'CODEX_THREAD_ID'],
  ...[
    'GEMINI_CLI',
    'GEMINI_CLI_IDE_*',
    'GEMINI_SESSION_ID',
    'GEMINI_PROJECT_DIR',
    'CURSOR_AGENT',
    'OPENCODE',
  ],
];

/** The basics and the `passed` variables of the user's shell. A name that ends in `*` is a prefix. */
export function providerEnvironment(shell: NodeJS.ProcessEnv, passed: readonly string[]): Environment {
  const wanted = [...BASICS, ...passed];
  const entries = Object.entries(shell).flatMap(([name, value]) =>
    value !== undefined && isListed(name, wanted) && !isListed(name, OUTER_AGENT_MARKERS)
      ? [[name, value] as const]
      : [],
  );
  return Object.fromEntries(entries);
}

export function isListed(name: string, list: readonly string[]): boolean {
  return list.some((entry) => (entry.endsWith('*') ? name.startsWith(entry.slice(0, -1)) : name === entry));
}
