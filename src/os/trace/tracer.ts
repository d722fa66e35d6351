import { renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { tolerating } from '../../core/errors.ts';
import { sha256 } from '../digest.ts';
import { exists, inNewFolder, packagePath, readPackageFile, remove } from '../files.ts';
import { findProgram } from '../programs.ts';

const SOURCE = 'assets/trace/linux.c';

/** The program that logs what a command reads, or why there is none. */
export type Tracer = { program: string } | { missing: string };

let found: Promise<Tracer> | undefined;

/** It is compiled on first use, so that the package holds no binary. */
export function findTracer(shell: NodeJS.ProcessEnv): Promise<Tracer> {
  found ??= build(shell);
  return found;
}

async function build(shell: NodeJS.ProcessEnv): Promise<Tracer> {
  if (shell.B3UBOT_TRACE === 'off') return { missing: 'B3UBOT_TRACE is off' };
  if (process.platform !== 'linux' || !['x64', 'arm64'].includes(process.arch))
    return { missing: 'reads are traced only on Linux, on x64 and arm64' };
  const cache = shell.XDG_CACHE_HOME || join(shell.HOME ?? homedir(), '.cache');
  const program = join(
    cache,
    'b3ubot',
    `trace-${process.arch}-${sha256(readPackageFile(SOURCE)).slice(0, 12)}`,
  );
  if (exists(program)) return { program };

  const compiler = findProgram('cc', shell.PATH, '/');
  if (!compiler) return { missing: 'there is no C compiler (`cc`) to build the tracer with' };
  const draft = tolerating(['EACCES', 'EROFS', 'ENOENT', 'ENOTDIR'], () =>
    inNewFolder(`${program}.${process.pid}`),
  );
  if (!draft) return { missing: `${cache} cannot be written to` };
  const { execa } = await import('execa');
  const options = { env: shell, extendEnv: false, reject: false, stdin: 'ignore', timeout: 60_000 } as const;
  const compiled = await execa(compiler, ['-O1', '-o', draft, packagePath(SOURCE)], options);
  // Started with no arguments it exits with 2, unless this disk lets nothing run.
  if (compiled.failed || (await execa(draft, options)).exitCode !== 2) {
    remove(draft);
    return { missing: 'the tracer could not be built; it needs the headers of the C library and of Linux' };
  }
  renameSync(draft, program);
  return { program };
}
