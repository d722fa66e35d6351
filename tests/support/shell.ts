import { join } from 'node:path';
import { execa } from 'execa';
import { writeFiles } from './folders.ts';
import { B3UBOT } from './project.ts';

/** Runs a script as a person or a CI runner would, with the built `b3ubot` on its PATH. */
export async function inShell(repo, script, { cwd = repo.root, env = {} } = {}) {
  writeFiles(repo.outside, { 'bin/b3ubot': `#!/bin/sh\nexec '${process.execPath}' '${B3UBOT}' "$@"\n` });
  const { exitCode, all } = await execa('bash', ['-e', '-c', script], {
    cwd,
    env: { ...repo.env, PATH: `${join(repo.outside, 'bin')}:${repo.env.PATH}`, ...env },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
    all: true,
  });
  return { code: exitCode, output: all };
}

/** Another checkout of what the project has committed. It has no data home. */
export function cloneOf(repo, name, ...flags) {
  const path = join(repo.outside, name);
  repo.git('clone', '--quiet', ...flags, `file://${repo.root}`, path);
  return path;
}
