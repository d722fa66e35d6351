import type { Environment } from '../exec.ts';

/** What a confined process may do. Paths are absolute, and of two that hold a file the deeper one decides. */
export interface SandboxPolicy {
  /** Whether a path that is not listed can be written. */
  writesElsewhere: boolean;
  writable: readonly string[];
  readOnly: readonly string[];
  hidden: readonly string[];
  /** Folders that seem writable, where the system can throw the writes away. Otherwise they are read-only. */
  disposable: readonly string[];
  /** The machine's network and Unix sockets. Without them there is only a loopback of the process's own. */
  network: boolean;
  /** A folder for the sandbox itself, kept between runs. */
  state: string;
}

/** Tools that fail on a cache that they cannot write, and the variable that moves it. */
const CACHE_VARIABLES = ['GOCACHE', 'npm_config_cache', 'UV_CACHE_DIR', 'CCACHE_DIR', 'YARN_CACHE_FOLDER'];

/** For a process that cannot write to the home folder. */
export function privateCaches({ state }: SandboxPolicy): Environment {
  return Object.fromEntries(CACHE_VARIABLES.map((name) => [name, `${state}/${name.toLowerCase()}`]));
}
