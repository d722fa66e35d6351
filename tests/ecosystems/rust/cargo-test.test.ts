import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cargoTest } from '../../../src/ecosystems/rust/cargo-test.ts';
import { temporaryFolder, writeFiles } from '../../support/folders.ts';
import { folderOf, OFFLINE, testNamed, writeBackdated } from '../../support/native.ts';
import { observeIn, statuses } from '../../support/observe.ts';
import { needs } from '../../support/toolchains.ts';

const manifest = (name, more = '') =>
  `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;

test('reports inline, integration and doc tests across a workspace, and reruns one', async () => {
  needs('cargo');
  const root = temporaryFolder({
    'Cargo.toml': manifest(
      'top',
      '[[test]]\nname = "own"\nharness = false\n[workspace]\nmembers = ["part"]\n',
    ),
    'tests/own.rs': 'fn main() {}',
    'part/Cargo.toml': manifest('my-part'),
    'part/src/lib.rs':
      'mod stats;\n/// ```\n/// assert!(true);\n/// ```\n/// ```ignore\n/// ```\npub fn f() {}\n',
    'part/src/stats.rs': `#[cfg(test)] mod tests {
      #[test] fn even() { println!("test fake ... ok"); assert_eq!(3, 2); }
      #[test] #[ignore = "slow"] fn later() {}
      #[test] fn noisy() { std::process::Command::new("echo").arg("noise").status().unwrap(); }
    }`,
    'part/tests/api.rs': '#[test] #[should_panic] fn panics() { panic!() }',
  });
  const args = ['-q', '--', '--test-threads=1'];
  const run = (job) => observeIn(root, cargoTest, { args }, { env: OFFLINE, ...job });

  const all = await run();
  expect(statuses(all)).toEqual({
    'tests/own.rs': 'passed',
    'part/src/lib.rs::stats::tests::even': 'failed',
    'part/src/lib.rs::stats::tests::later': 'skipped',
    'part/src/lib.rs::stats::tests::noisy': 'passed',
    'part/tests/api.rs::panics': 'passed',
    'part/src/lib.rs - f': 'passed',
    'part/src/lib.rs - f (2)': 'skipped',
  });
  expect(all.report.problem).toBeUndefined();
  expect(readFileSync(all.log, 'utf8')).not.toContain('"reason"');
  const even = testNamed(all, 'part/src/lib.rs::stats::tests::even');
  expect(even).toMatchObject({
    kind: 'inline',
    file: 'part/src/stats.rs',
    line: 2,
    message: 'assertion `left == right` failed, left: 3, right: 2',
  });
  expect(testNamed(all, 'part/tests/api.rs::panics')).toMatchObject({
    kind: undefined,
    file: 'part/tests/api.rs',
  });
  expect(statuses(await run({ only: [even] }))).toEqual({ [even.id]: 'failed', 'tests/own.rs': 'passed' });
});

test('never runs a stale binary, and tells an early exit, a compile error and a missing crate', async () => {
  needs('cargo');
  const library = (body) => `#[test]\nfn t() { ${body} }\n`;
  const settings = '[lib]\ndoctest = false\n';
  const root = temporaryFolder({ 'Cargo.toml': manifest('a', settings), 'src/lib.rs': library('') });
  const copy = { env: OFFLINE, workspace: temporaryFolder(), cache: temporaryFolder() };
  const run = () => observeIn(root, cargoTest, {}, copy);
  expect(statuses(await run())).toEqual({ 'src/lib.rs::t': 'passed' });
  expect(existsSync(join(root, 'target'))).toBe(false);
  expect(readFileSync((await run()).log, 'utf8')).not.toContain('Compiling');

  writeBackdated(root, 'src/lib.rs', library('std::process::exit(0)'));
  expect(await run()).toMatchObject({
    exitCode: 0,
    report: { problem: expect.stringContaining('test result:') },
  });
  expect(statSync(join(root, 'src/lib.rs')).mtimeMs).toBe(1e12);

  writeFiles(root, { 'src/lib.rs': library('missing()') });
  expect((await run()).report.tests).toMatchObject([
    { id: '.', kind: 'unloaded', file: 'src/lib.rs', line: 2, message: expect.stringContaining('`missing`') },
  ]);

  writeFiles(root, { 'Cargo.toml': manifest('a', '[dependencies]\nnot-fetched = "1"\n') });
  expect(await run()).toMatchObject({ ending: 'unrunnable', remedy: 'cargo fetch' });
});

test('is detected in a crate with tests', () => {
  const detect = (source) => cargoTest.detect(folderOf({ 'Cargo.toml': '', 'src/main.rs': source }));
  expect(['#[tokio::test]', '/// ```\n', 'fn main() {}'].map(detect)).toEqual([true, true, false]);
});
