import { expect, test } from 'vitest';
import { secretsInFile } from '../../src/core/secrets/in-files.ts';
import { maskFor } from '../../src/core/secrets/mask.ts';

const WORDY = 'open-barley-2209';
const RANDOM = 'q7Zr2LmX9vKd4TnB8wYc1HsF6gPj3RaE';

test.each([
  ['vars', `export API_KEY="${WORDY}"\n`],
  ['.npmrc', `//registry.example.test/:_authToken=${WORDY}\n`],
  ['local.ini', `[db]\r\npassword = ${WORDY} ; mine\r\n`],
  ['local.json', `{"db":{"host":"db","clientSecret":"${WORDY}"}}`],
  ['local.yml', `db:\n  password: ${WORDY} # mine\n`],
  ['local.yml', `token: |\n  ${WORDY}\n`],
  ['local.yml', `env:\n  - name: DB_PASSWORD\n    value: ${WORDY}\n`],
  ['secrets.yml', `billing: ${WORDY}\n`],
  ['local.toml', `api_keys = ['${WORDY}']\n`],
  ['local.xml', `<server><password>${WORDY}</password></server>`],
  ['local_settings.py', `SECRET_KEY = '${WORDY}'\n`],
  ['notes', `Log in at postgres://app:${WORDY}@db/app first.\n`],
  ['.netrc', `machine example.test login me password ${WORDY}\n`],
  ['.pgpass', `db:5432:app:me:${WORDY}\n`],
  ['deploy', `${WORDY}\n`],
])('%s gives up its secret: %j', (path, text) => {
  expect(maskFor(secretsInFile(path, text))(`got ${WORDY}.`)).toBe('got [masked].');
});

test('a line of a private key is masked without its frame', () => {
  const frame = `-----BEGIN ${'PRIVATE'} KEY-----`;
  const mask = maskFor(secretsInFile('id', `${frame}\n${RANDOM}\n-----END\n`));
  expect(mask(`${RANDOM} is no ${frame}`)).toBe(`[masked] is no ${frame}`);
});

test.each([
  ['local.json', '{"key":"description","tokenType":"identifier","name":"my-package-2"}'],
  ['bundle.js', 'const password = readPassword(input); token = nextToken;'],
  ['local.yml', 'password: $DB_PASSWORD\nhost: db.example.test\n'],
  ['.last-build', `${'51ab9f2c'.repeat(5)}\n`],
  ['.tool-version', 'python-3.12.4\n'],
])('%s holds no secret: %j', (path, text) => {
  expect(secretsInFile(path, text)).toEqual([]);
});

test('a value is masked where it is shortened or wrapped, and its words are not', () => {
  const mask = maskFor([RANDOM, 'development-horse-battery-staple']);
  expect(mask(`'${RANDOM.slice(0, 6)}...${RANDOM.slice(-13)}' ${RANDOM.slice(9, 19)}`)).toBe(
    "'[masked]...[masked]' [masked]",
  );
  expect(mask('E  development-ho\nE  rse-battery-st\nE  aple')).toBe('E  [masked]\nE  [masked]\nE  [masked]');
  const honest = 'a development build, with horse-battery low';
  expect(mask(honest)).toBe(honest);
});
