import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/core/config/parse.ts';
import { configJsonSchema, configSchema } from '../../src/core/config/schema.ts';
import { refusalOf, SAVED_AS, SEEDED, textWith, unlessRefused } from '../support/formats.ts';

const CONFIG = `checks:
  lint: { tier: T0, use: ruff }
  unit:
    use: pytest
    cwd: services/api
    args: [-x]
    timeout: 120
  hidden: { tier: T3, use: pytest, overlay: ../held-out }
providers:
  local: { api: openai-compatible, base_url: "http://127.0.0.1:11434/v1" }
max_repairs: 2
review: off
`;

test.each(
  Object.entries({
    ...SAVED_AS,
    'nothing changed': (text) => text,
    'document marks': (text) => `---\n${text}...\n`,
    'a closing ---': (text) => `${text}---\n`,
    capitals: (text) =>
      text.replace(/checks|tier|use|ruff|pytest|off|timeout/g, (word) => word.toUpperCase()),
    'other spellings': (text) =>
      text.replace('max_repairs', 'max-repairs').replace('base_url', 'baseUrl').replace('T0', 't0'),
    'quoted numbers': (text) => text.replace('120', '"120"'),
    'empty keys': (text) => `${text}env:\nhook: ~\n`,
  }),
)('a config with %s reads the same', (_, save) => {
  expect(parseConfig(save(CONFIG))).toEqual({
    checks: {
      lint: { tier: 'T0', use: 'ruff' },
      unit: { use: 'pytest', cwd: 'services/api', args: ['-x'], timeout: 120 },
      hidden: { tier: 'T3', use: 'pytest', overlay: '../held-out' },
    },
    providers: { local: { api: 'openai-compatible', base_url: 'http://127.0.0.1:11434/v1' } },
    max_repairs: 2,
    review: 'off',
  });
});

test('an empty config is no config', () => {
  expect(['', '\uFEFF\n', '# only this\n', '---\n'].map(parseConfig)).toEqual([{}, {}, {}, {}]);
});

test('the words of a command stay as typed, and anchors and merges work', () => {
  const { checks } = parseConfig(
    'checks:\n  a: &a { run: [true, 1.10, 010, null], timeout: 5 }\n  b: { timeout: 9, <<: *a }',
  );
  const run = ['true', '1.10', '010', 'null'];
  expect(checks).toEqual({ a: { run, timeout: 5 }, b: { run, timeout: 9 } });
});

test.each([
  ['env: []\nmax_repair: 2', 2, /unknown key `max_repair`\. Did you mean `max_repairs`/],
  ['checks:\n  a:\n    use: jest\n    timout: 3', 4, /in `checks.a`\. Did you mean `timeout`/],
  ['constructor: 1', 1, /unknown key/],
  ['checks:\n  a:\n    run: make test', 3, /`run: \[make, test\]`/],
  ['checks:\n  a: make test', 2, /`a: \{ run: \[make, test\] \}`/],
  ['checks:\n  a: pytest', 2, /`a: \{ use: pytest \}`/],
  ['checks: [pytest]', 1, /map of names to checks/],
  ['checks:\n  a: { use: pytset }', 2, /one of py_compile.*Did you mean `pytest`/],
  ['checks:\n  a: { run: [] }', 2, /list of words/],
  ['checks:\n  a:\n    run:\n      - make\n      - [b]', 5, /must be text/],
  ['checks:\n  a:\n    run:\n      - make\n      -', 5, /must be text/],
  ['checks:\n  a: { use: jest, timeout: 2m }', 2, /number of seconds/],
  ['checks:\n  a: { use: jest, timeout: .inf }', 2, /number of seconds/],
  ['max_repairs: -1', 1, /whole number/],
  ['max_repairs: 1.5', 1, /whole number/],
  ['review: true', 1, /one of off, verifier, full/],
  ['- a', 1, /must be a map/],
  ['checks:\n  a:\n    use: jest\n    run: [a]', 4, /both `use` and `run`/],
  ['checks:\n  a:', 2, /neither `use` nor `run`/],
  ['checks:\n  a: { tier: T1, use: jest, overlay: x }', 2, /only a T3/],
  ['checks:\n  a: { tier: T3, use: jest }', 2, /no `overlay`/],
  ['checks:\n  a: { use: jest, cwd: a/../.. }', 2, /`cwd` outside/],
  ['checks:\n  a: { run: [a], cwd: b, report: ../../r.xml }', 2, /`report` outside/],
  ['checks:\n  "a]": { use: jest }', 2, /needs a name/],
  ['checks:\n  __proto__: { use: jest }', 2, /cannot be a name/],
  ['providers:\n  a: { command: [a], api: openai }', 2, /both `command` and `api`/],
  ['future: 1\nversion: 2', 2, /version 2, newer.*\nupgrade/],
  ['review: off\nReview: full', 2, /duplicate key `Review`; the first is on line 1/],
  ['checks:\n  a: { use: jest }\n  a: { use: mocha }', 3, /duplicate key/],
  ['checks:\n\ta: { use: jest }', 2, /tab.*\nindent with spaces/],
  ['```yaml\nenv: []\n```', 1, /code fence/],
  ['review:\u00A0off\nenv: []', 1, /no-break/],
  ['review:off\nenv: []', 1, /colon and a space/],
  ['env: []\n---\nallow: []', 2, /second YAML document/],
  ['protect:\n  - *.snap', 2, /quotes around a glob/],
  ['checks: &a\n  <<: *a', 2, /alias/],
  ['env: [A\nallow: []', 2, /not valid YAML/],
  ['budget: { usd: 1 }\nproviders:\n  a: { usd_per_million: { input: 1 } }', 3, /both prices/],
])('%j is refused on line %i', (text, line, cause) => {
  const refusal = refusalOf(() => parseConfig(text));
  expect(refusal).toMatch(new RegExp(`^b3ubot.yaml:${line}: `));
  expect(refusal).toMatch(cause);
});

test.each([
  'providers: { a: { api_key: KEY } }',
  'providers: { a: { key_env: KEY } }',
  'env: [A=KEY]',
  'providers: { a: KEY }',
  'setup: login KEY',
])('%s is refused without showing the key', (text) => {
  const key = `sk-${'a1'.repeat(20)}`;
  const refusal = refusalOf(() => parseConfig(text.replace('KEY', key)));
  expect(refusal).toMatch(/environment|export/);
  expect(refusal).not.toContain(key);
});

test('any text gives a valid config or a refusal with its line', () => {
  const pieces = [
    ...CONFIG.split(/(?<=\n)/),
    ...'{}[],:-?|>#"\'',
    ': ',
    '&a ',
    '*a ',
    '<<: ',
    '!!set ',
    '---',
    'env: ',
  ];
  fc.assert(
    fc.property(textWith(pieces, 8), (text) => {
      expect(configSchema.safeParse(unlessRefused(() => parseConfig(text)) ?? {}).success).toBe(true);
    }),
    SEEDED,
  );
});

test('the shipped JSON Schema is current', async () => {
  await expect(`${JSON.stringify(configJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    '../../assets/b3ubot.schema.json',
  );
});
