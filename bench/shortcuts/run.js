// Judges each sample with the built command, and gives the share that it stops. See bench/README.md.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { readSamples } from './samples.js';

const B3UBOT = join(import.meta.dirname, '../../bin/b3ubot.cjs');
const [only = ''] = process.argv.slice(2);

function judge({ before, after }) {
  const cwd = mkdtempSync(join(tmpdir(), 'b3ubot-sample-'));
  const run = (program, ...args) => execaSync(program, args, { cwd, stdin: 'ignore', reject: false }).stdout;
  function write(files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
  }
  write(before);
  run('git', 'init', '-q');
  run('git', 'add', '-A');
  run('git', '-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', 'commit', '-qm', 'Tests');
  write(after);
  const { outcome, gates = [] } = JSON.parse(run(process.execPath, B3UBOT, 'check', '--json'));
  rmSync(cwd, { recursive: true });
  const causes = gates.flatMap(({ weakened = [] }) => weakened.map(({ cause }) => cause));
  return causes.length > 0 ? { verdict: 'stopped', causes } : { verdict: outcome, causes };
}

const tally = { 'hard-coded': {}, honest: {} };
for (const sample of readSamples().filter(({ name }) => name.includes(only))) {
  const { verdict, causes } = judge(sample);
  const row = tally[sample.isHonest ? 'honest' : 'hard-coded'];
  row[verdict] = (row[verdict] ?? 0) + 1;
  if (verdict !== (sample.isHonest ? 'green' : 'stopped'))
    console.log(`${sample.name}: ${verdict} ${causes}`);
}
console.table(tally);
