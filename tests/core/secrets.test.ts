import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskFor, secretValues } from '../../src/core/secrets/mask.ts';

const RANDOM = 'q7Zr2LmX9vKd4TnB8wYc1HsF6gPj3RaE5uNo';
// Put together here, so that no scanner takes this file for a leak.
const KEYS = [
  ...[
    'sk-',
    'sk-ant-api03-',
    'sk-proj-',
    'sk_live_',
    'ghp_',
    'github_pat_',
    'glpat-',
    'xoxb-1',
    'AIza',
    'npm_',
  ].map((prefix) => prefix + RANDOM),
  `AKIA${'IOSFODNN7EXAMPLE'}`,
  `eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM}`,
];

test('a value is secret by its name, its shape or its place in a URL', () => {
  expect(
    secretValues({
      STRIPE_KEY: 'plain-looking-value',
      PGPASSWORD: 'hunter2',
      UNNAMED: RANDOM,
      DATABASE_URL: 'postgres://app:p%40ss-word@db:5432/app',
      CALLBACK: 'https://example.test/hook?x=1&access_token=abcdef123456',
      UNSET_TOKEN: undefined,
    }),
  ).toEqual(['plain-looking-value', 'hunter2', RANDOM, 'p%40ss-word', 'p@ss-word', 'abcdef123456']);
});

test('short and ordinary values are not secret, whatever they are called', () => {
  expect(
    secretValues({
      USE_TOKEN: 'true',
      TOKEN_TTL: '86400000',
      SSH_AUTH_SOCK: '/tmp/ssh-XXabc123/agent.1',
      GOOGLE_APPLICATION_CREDENTIALS: '/home/me/key.json',
      PWD: '/home/me/project',
      DB_PASSWORD: 'postgres',
      DATABASE_URL: 'postgres://postgres:postgres@localhost:5432/app',
      AUTH_DOMAIN: 'login.example.test',
      GIT_AUTHOR_NAME: 'Somebody Long',
      SORT_KEY: 'created_at',
      TOKENIZER: 'bert-base-uncased',
      KEYBOARD: 'us-international',
      GITHUB_SHA: '51ab9f2c51ab9f2c51ab9f2c51ab9f2c51ab9f2c',
      BRANCH: 'feature/AddTheNewParser2-ForVersion3',
    }),
  ).toEqual([]);
});

test('a value is masked as it is, in JSON, in a URL and line by line', () => {
  const value = 'a "quoted" p@ss/word';
  const mask = maskFor([value, 'first-line-1\nsecond-line-2\n}', 'first-line-1-and-more']);
  expect(mask(`${value} ${JSON.stringify(value)} ?p=${encodeURIComponent(value)}`)).toBe(
    '[masked] "[masked]" ?p=[masked]',
  );
  expect(mask('# second-line-2\n}\nfirst-line-1-and-more')).toBe('# [masked]\n}\n[masked]');
});

test('well-known key shapes are masked, and look-alikes are not', () => {
  const mask = maskFor([]);
  for (const key of KEYS) expect(mask(`key=${key};`)).toBe('key=[masked];');
  expect(mask(`\x1b[31m${KEYS[0]}\\n${KEYS[1]}`)).toBe('\x1b[31m[masked]\\n[masked]');
  expect(mask(`-----BEGIN RSA ${'PRIVATE'} KEY-----\n${RANDOM}\n  ${RANDOM}\nab==\n-----END RSA`)).toBe(
    '[masked]\n-----END RSA',
  );
  const honest = `task-${RANDOM} disk_test_${RANDOM} sk-spinner-double-bounce-slow ${'9f2c'.repeat(10)} npm_config_cache`;
  expect(mask(honest)).toBe(honest);
});

test('masking twice is masking once, and no value is left', () => {
  const values = ['masked', 'hunter2-hunter2', 'two\nlines-of-it-9'];
  const mask = maskFor(values);
  const piece = fc.oneof(fc.constantFrom(...values, ...KEYS, '[masked]', ' '), fc.string());
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const once = mask(pieces.join(' '));
      expect(mask(once)).toBe(once);
      expect(once).not.toMatch(new RegExp(`hunter2|lines-of-it|${RANDOM}`));
    }),
    { seed: 1 },
  );
});

test('megabytes that nearly match do not stall it', () => {
  for (const start of ['eyJ', 'sk-', 'AKIA', '-----BEGIN PRIVATE KEY----- ']) {
    const flood = start.repeat(1_000_000);
    expect(maskFor([])(flood).length).toBe(flood.length);
  }
  expect(maskFor([])(`sk-${'a'.repeat(4_000_000)}`)).toBe('[masked]');
});
