import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../support/folders.ts';
import { project } from '../support/project.ts';
import { inShell } from '../support/shell.ts';

const DIVIDER = '--- the next command ---';

const own = (path) => readFileSync(join(PACKAGE_ROOT, path), 'utf8');

/** Each `$` line of the page's console blocks, with the lines that it is shown to print. */
function commandsIn(page) {
  const blocks = [...page.matchAll(/^```console\n(.*?)^```/gms)].map(([, block]) => block);
  const entries = blocks.join('').split(/^\$ /m).slice(1);
  return entries
    .map((entry) => entry.trimEnd().split('\n'))
    .map(([command, ...shown]) => ({ command, shown }));
}

/** Whole lines, in this order, with any others between them. */
function patternOf(shown) {
  const lines = shown.map((line) => line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*'));
  return new RegExp(lines.map((line) => `^${line}$`).join('[^]*?'), 'm');
}

test('the commands of end_to_end.md work, and print what it shows', async () => {
  const commands = commandsIn(own('end_to_end.md'));
  const script = commands.map(({ command }) => `{ ${command}; } 2>&1 || exit`).join(`\necho '${DIVIDER}'\n`);
  const { code, output } = await inShell(project({}, { repository: false }), script, { cwd: PACKAGE_ROOT });

  expect(code, output).toBe(0);
  const outputs = output.split(DIVIDER);
  expect(outputs).toHaveLength(commands.length);
  for (const [index, { command, shown }] of commands.entries())
    expect(outputs[index], command).toMatch(patternOf(shown));
});

test("this repository's step file has a gate for each check of its config, and a row in its ledger", async () => {
  const paths = ['b3ubot.yaml', 'steps/step.1.txt', 'end_to_end.md'];
  const repo = project(Object.fromEntries(paths.map((path) => [path, own(path)])));
  const checksOf = async (words) => (await repo.run(`${words} --json`)).json.gates.map(({ check }) => check);

  expect(await checksOf('gates U1')).toEqual(['ledger_roundtrip', ...(await checksOf('gates'))]);
  expect((await repo.run('ledger list --json')).json.rows).toMatchObject([{ unit: 'U1', step: paths[1] }]);
});
