import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';

test("with --jobs 2, one gate's slow checkout holds up no other", async () => {
  const repo = project({
    '.gitattributes': 'slow.txt filter=slow',
    'slow.txt': 'one\n',
    'red.sh': 'test ! -e notes.txt',
    // The checkout waits for this gate's rerun, which b3ubot must start meanwhile.
    'other.sh': `until [ -e "$TMPDIR/checking-out" ]; do sleep 0.05; done
[ -e "$TMPDIR/first-run" ] || { touch "$TMPDIR/first-run"; exit 1; }
touch "$TMPDIR/second-run"`,
    'b3ubot.yaml': 'checks: { red: { run: [sh, red.sh] }, other: { run: [sh, other.sh] } }',
  });
  const wait =
    'touch "$TMPDIR/checking-out"; for _ in $(seq 300); do [ -e "$TMPDIR/second-run" ] && exec cat; sleep 0.1; done; touch "$TMPDIR/stuck"; cat';
  repo.git('config', 'filter.slow.smudge', wait);
  repo.write({ 'notes.txt': '' });
  expect(verdicts(await repo.run('check --jobs 2 --json'))).toEqual({ red: 'fail', other: 'flaky' });
  expect(existsSync(join(repo.outside, 'stuck'))).toBe(false);
});
