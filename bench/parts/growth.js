import { join } from 'node:path';
import { writeFiles } from '../folder.js';
import { b3ubot, run } from '../measure.js';
import { dirtyRepository, sourcePath } from '../repositories.js';
import { against, table } from '../table.js';

const TARGET = { seconds: 20, megabytes: 300 };
const PRELOAD = ['--require', join(import.meta.dirname, '../peak-memory.cjs')];
const FAILURES = 50_000;
const CHANGED = 5000;

/** Reports every test as failed once the first source file is edited. */
const REPORTER = `const fs = require('node:fs');
const isBroken = fs.readFileSync('${sourcePath(0)}', 'utf8').startsWith('edited');
const failure = (i) => (isBroken ? '<failure message="wrong">trace of test ' + i + '</failure>' : '');
const cases = Array.from({ length: ${FAILURES} }, (_, i) => '<testcase classname="c' + (i % 500) + '" name="t' + i + '">' + failure(i) + '</testcase>');
fs.writeFileSync('out.xml', '<testsuite>' + cases.join('') + '</testsuite>');
process.exitCode = isBroken ? 1 : 0;
`;

function cost(words, command) {
  const { ms, output } = run({ argv: b3ubot(words, PRELOAD), ...command });
  const megabytes = Number(/^peak: (\d+) KB$/m.exec(output)[1]) / 1024;
  return [against(ms / 1000, TARGET.seconds, 1), against(megabytes, TARGET.megabytes, 0)];
}

function manyFailures() {
  const cwd = dirtyRepository(20, 'many-failures', {
    '.gitignore': 'out.xml\n',
    'report.cjs': REPORTER,
    'b3ubot.yaml': { checks: { unit: { run: ['node', 'report.cjs'], report: 'out.xml' } } },
  });
  return cost('check', { cwd, exits: 1, says: new RegExp(`${FAILURES} failed`) });
}

function manyChanges(words) {
  const cwd = dirtyRepository(CHANGED, 'many-changes');
  for (let number = 0; number < CHANGED; number++)
    writeFiles(cwd, { [sourcePath(number)]: `edited ${number}\n` });
  return cost(words, { cwd });
}

export function growth() {
  return table('Time and peak memory of b3ubot on large inputs', [
    ['', 'Seconds', 'MB'],
    ['`check`, 50,000 failing tests', ...manyFailures()],
    ['`check`, 5,000 changed files', ...manyChanges('check')],
    ['`verify --yes`, 5,000 changed files', ...manyChanges('verify --yes')],
  ]);
}
