import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TIERS } from '../../src/core/check.ts';
import { VERDICTS } from '../../src/core/verdict.ts';
import { dagJsonSchema, parseDag, printDag } from '../../src/graph/dag-file.ts';
import { SEEDED, textWith } from '../support/formats.ts';

const YAML_WORDS = [
  'null',
  '~',
  'true',
  'no',
  '1e3',
  '0x1f',
  '- ',
  ': ',
  ' #',
  '"',
  "'",
  '&a',
  '*a',
  '---',
  '|',
  '<<',
];
const text = textWith([...YAML_WORDS, '\x1b[31m', '\x85', '2024-01-01T00:00:00.000Z'], 6);

const node = fc.record(
  {
    detail: text,
    id: text,
    status: fc.constantFrom('pending', 'running', 'done', 'halted', 'failed'),
    kind: text,
    tier: fc.constantFrom(...TIERS),
    check: text,
    verdict: fc.constantFrom(...VERDICTS),
    exit_code: fc.integer(),
    repair_attempt: fc.nat(),
    started_at: text,
    finished_at: text,
  },
  { requiredKeys: ['id', 'kind', 'status'] },
);
const dag = fc.record({
  edges: fc.array(fc.record({ to: text, from: text, type: fc.constant('precedes') }), { maxLength: 3 }),
  nodes: fc.array(node, { maxLength: 4 }),
  schema: fc.constant(1),
  kind: fc.constantFrom('execution', 'verification', 'review'),
  unit: text,
  version: fc.nat(),
});

test('any graph comes back from its file, and is written again as the same bytes', () => {
  const property = fc.property(dag, (graph) => {
    const file = Buffer.from(printDag(graph)).toString();
    expect(parseDag(file)).toEqual(graph);
    expect(printDag(parseDag(file))).toBe(file);
  });
  fc.assert(property, SEEDED);
});

test('the templates are canonical', () => {
  const templates = readdirSync('dag').filter((name) => name.endsWith('.dag'));
  expect(templates).toContain('execution.dag');
  for (const name of templates) {
    const file = readFileSync(`dag/${name}`, 'utf8');
    expect(printDag(parseDag(file))).toBe(file);
  }
});

test('the shipped JSON Schema is the one that the code enforces', async () => {
  await expect(`${JSON.stringify(dagJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    '../../dag/dag.schema.json',
  );
});
