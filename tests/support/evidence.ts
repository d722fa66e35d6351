import { evidenceSchema } from '../../src/units/evidence/evidence.ts';
import { parseFileChanges } from '../../src/units/evidence/file-change.ts';

export const HOSTILE = '\u001b[2J]]><script>alert(1)</script> | ``` ![x](//x.test/a.png) "\'&\u202e\0';

export function gateResult(id, verdict, rest = {}) {
  const blank = { tier: 'T1', check: 'pytest', cached: false, exit_code: 0, tests: null, duration_ms: 900 };
  return { id, verdict, ...blank, detail: '4 passed', failures: [], weakened: [], notes: [], ...rest };
}

function diffOf(path, before, after) {
  const header = `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n`;
  const patch = `${header}@@ -7,2 +7,2 @@\n     middle = len(values) // 2\n-${before}\n+${after}\n`;
  return parseFileChanges(patch, () => path.startsWith('tests/'), String);
}

/** A unit that is still red after one repair, with `text` wherever a person, a test or a model has a say. */
export function evidenceWith(text, rest = {}) {
  const at = (minute) => `2026-03-01T14:0${minute}:00.000Z`;
  const base = { tree: '51ab'.repeat(10), label: 'HEAD (51ab2c3)' };
  const tree = '9f2c'.repeat(10);
  const failure = {
    id: `test ${text}`,
    message: text,
    details: `trace\n${text}`,
    file: 'tests/a.py',
    line: 9,
  };
  const loss = { id: `old ${text}`, cause: 'skipped', edits: ['tests/a.py'], since: base.tree, key: 'k' };
  const gates = [
    gateResult('G1', 'pass', {
      tier: 'T0',
      check: 'ruff',
      detail: 'no finding',
      duration_ms: 80,
      notes: [text],
    }),
    gateResult('G2', 'weakened', { check: 'doctests', detail: '1 test is newly skipped', weakened: [loss] }),
    gateResult('G3', 'fail', { detail: '1 failed, 3 passed', failures: [failure], excerpt: text }),
    gateResult('G4', null, {
      tier: 'T2',
      check: 'ci/smoke.sh',
      detail: 'not reached',
      duration_ms: undefined,
    }),
  ];
  const pass = (number, minute) => ({
    number,
    started_at: at(minute),
    finished_at: at(minute),
    base,
    tree,
    gates,
  });
  const files = [...diffOf('stats.py', '    return values[middle]', text), ...diffOf('tests/a.py', 'a', 'b')];
  const change = (repair, minute) => {
    return {
      at: at(minute),
      repair,
      provider: 'fixer',
      call: `c${repair}`,
      summary: text,
      undone: false,
      files,
    };
  };
  return evidenceSchema.parse({
    ...{ schema: 1, unit: 'U1', state: 'VERIFYING', step: 'steps/step.1.txt', goal: text, outcome: 'red' },
    ...{ base, tree, gates, files, repairs: 1 },
    plan: { delivers: text, answers: [{ id: 'Q1', question: text, answer: text }], gates: { G3: text } },
    narrative: [{ id: 'G5', text }],
    moves: ['DRAFTING', 'RATIFIED', 'EXECUTING', 'VERIFYING'].map((to) => {
      return { from: null, to, at: at(0), reason: text };
    }),
    passes: [pass(1, 2), pass(2, 4)],
    changes: [change(0, 1), change(1, 3)],
    edits: [],
    test_changes: [{ ...loss, standing: 'open' }],
    calls: [
      { id: 'c0', usage: { input_tokens: 12_000, output_tokens: 400, usd: 0.042 } },
      { id: 'c1', usage: {} },
    ],
    ...rest,
  });
}
