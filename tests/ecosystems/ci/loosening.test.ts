import { expect, test } from 'vitest';
import { describeCiWeakening, isLoosened } from '../../../src/verify/guard/ci-changes.ts';
import { readCi, scripts, workflow } from '../../support/ci.ts';

test.each([
  ['eslint src --max-warnings 0', 'eslint src --max-warnings 5', true],
  ['eslint src --max-warnings 5', 'eslint src --max-warnings 0', false],
  ['eslint src test', 'eslint src', true],
  ['eslint src', 'eslint src test', false],
  ['eslint src', 'eslint .', false],
  ['flake8', 'flake8 src', true],
  ['flake8', 'flake8 --ignore E501', true],
  ['flake8 --ignore E501', 'flake8', false],
  ['flake8 --ignore=E501,W503', 'flake8 --ignore=E501', false],
  ['mypy --strict src', 'mypy src', true],
  ['mypy src', 'mypy --strict src', false],
  ['prettier -c .', 'prettier --check .', false],
  ['cargo clippy -- -D warnings', 'cargo clippy', true],
  ['go test -race ./...', 'go test ./...', true],
  ['go test -v ./...', 'go test ./...', false],
  ['RUSTFLAGS=-Dwarnings cargo check', 'cargo check', true],
])('from `%s` to `%s` loosens: %s', (before, after, loosens) => {
  const [old, now] = [before, after].map((step) => readCi(workflow([step])).checks[0]);
  expect(old && now && isLoosened(old, now)).toBe(loosens);
});

test('a test script that runs in parts is lost when CI no longer calls it', () => {
  const files = scripts({ test: 'eslint src && vitest run' });
  const [before, after] = [
    ['npm ci', 'npm test'],
    ['npm ci', 'flake8'],
  ].map((steps) => readCi(files, workflow(steps)).checks);
  const lost = before?.map((old) => describeCiWeakening(old, before, after ?? []));
  expect(lost).toEqual(Array(2).fill('no longer run by .github/workflows/ci.yml'));
});
