import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { formatAnnotations } from '../../src/reports/annotations.ts';
import { junitReport } from '../../src/reports/junit.ts';
import { markdownReport } from '../../src/reports/markdown.ts';
import { evidenceWith, gateResult, HOSTILE } from '../support/evidence.ts';
import { needs } from '../support/toolchains.ts';

const READ_JUNIT = `
import json, sys, xml.etree.ElementTree as tree
root = tree.parse(sys.stdin.buffer).getroot()
cases = [[case.get('name'), *(result.tag for result in case)] for case in root.iter('testcase')]
print(json.dumps({**root.attrib, 'cases': cases}))`;

function readByPython(evidence) {
  needs('python');
  return JSON.parse(execFileSync('python3', ['-c', READ_JUNIT], { input: junitReport(evidence) }));
}

test('another parser reads the JUnit, and finds the names as text', () => {
  const shown = '\\x1b[2J]]><script>alert(1)</script> | ``` ![x](//x.test/a.png) "\'&\\u202e\\x00';
  expect(readByPython(evidenceWith(HOSTILE))).toMatchObject({
    tests: '5',
    failures: '2',
    skipped: '2',
    cases: [
      ['G1 ruff'],
      [`old ${shown}`, 'failure'],
      [`test ${shown}`, 'failure'],
      ['G4 ci/smoke.sh', 'skipped'],
      [`G5 ${shown}`, 'skipped'],
    ],
  });
});

test.each([
  ['green', 'pass', '0'],
  [null, 'pass', '1'],
  [null, null, '1'],
  ['error', 'timeout', '1'],
])('JUnit for the outcome %s with the verdict %s has %s errors', (outcome, verdict, errors) => {
  const evidence = evidenceWith('x', { outcome, gates: [gateResult('G1', verdict)] });
  expect(readByPython(evidence)).toMatchObject({ errors, failures: '0' });
});

test('Markdown holds foreign text only escaped, or in code that it cannot close', () => {
  const markdown = markdownReport(evidenceWith(`${HOSTILE} @someone\n# heading`));
  const prose = markdown.replace(/^````\w+\n.*?\n````$/gms, '').replace(/```` .*? ````/g, '');

  expect(prose).toContain('\\<script\\>alert(1)\\</script\\> \\| \\`\\`\\` !\\[x\\]');
  expect(prose).not.toMatch(/(?<!\\)<script|!\[|@someone|^# heading/m);
  expect(markdown).not.toContain('\u001b');
});

test('what --prove found is a note in the report', () => {
  const proof = { fail_without: ['test_new'], pass_either_way: ['test_idle', '_x_'] };
  expect(markdownReport(evidenceWith('goal', { gates: [gateResult('G1', 'pass', { proof })] }))).toContain(
    'proves nothing: test_idle, \\_x\\_',
  );
});

test('Markdown stays short enough for a comment, and keeps the verdict', () => {
  const failures = Array.from({ length: 500 }, (_, n) => ({ id: `test_${n}`, message: 'm'.repeat(900) }));
  const gates = Array.from({ length: 20 }, (_, n) => gateResult(`G${n}`, 'fail', { failures }));
  const markdown = markdownReport(evidenceWith('goal', { gates }));

  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/\*\*Red\.\*\*.*and 470 more.*G19 pytest.*left out for length/s);
});

test('an annotation is one line, and every gate gets one of the ten', () => {
  const failure = { id: 'a\n::stop-commands::x', message: '100%', file: 'a,b.py', line: 3 };
  const gates = [
    gateResult('G1', 'fail', { failures: Array(12).fill(failure) }),
    gateResult('G2', 'error', { detail: 'not installed', remedy: 'npm ci' }),
  ];
  const lines = formatAnnotations(gates);

  expect(lines.slice(0, 2)).toEqual([
    '::error title=G1 pytest%3A fail,file=a%2Cb.py,line=3::a%0A::stop-commands::x%0A100%25',
    '::error title=G2 pytest%3A error::not installed%0ANext: npm ci',
  ]);
  expect(lines.slice(10)).toEqual(['::notice title=b3ubot::3 more are in the job summary.']);
});
