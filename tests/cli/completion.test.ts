import { execa } from 'execa';
import { expect, test } from 'vitest';
import { candidates } from '../../src/cli/commands/completion.ts';
import { createProgram } from '../../src/cli/program.ts';
import { temporaryFolder } from '../support/folders.ts';
import { B3UBOT } from '../support/project.ts';

test.each([
  ['ver', ['verify']],
  ['verify --yes --max', ['--max-repairs']],
  ['check --inherited ', ['report', 'fix', 'allow']],
  ['check --max', []],
  ['check --base ', []],
  ['completion ', ['bash', 'zsh', 'fish']],
])('"%s" completes to %j', (line, expected) => {
  expect(candidates(createProgram(), line.split(' '))).toEqual(expected);
});

test('the script for bash completes a flag', async () => {
  const bin = temporaryFolder({ b3ubot: `#!/bin/sh\nexec '${process.execPath}' '${B3UBOT}' "$@"\n` });
  const pressTab = `COMP_WORDS=(b3ubot verify --no-c); COMP_CWORD=2; _b3ubot; echo "$COMPREPLY"`;
  const { stdout } = await execa('bash', ['-c', `eval "$(b3ubot completion bash)"; ${pressTab}`], {
    env: { PATH: `${bin}:${process.env.PATH}` },
  });
  expect(stdout).toBe('--no-cache');
});
