import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ctest } from '../../../src/ecosystems/cmake/ctest.ts';
import { temporaryFolder, writeFiles } from '../../support/folders.ts';
import { folderOf, testNamed, writeBackdated } from '../../support/native.ts';
import { observeIn, statuses } from '../../support/observe.ts';
import { needs } from '../../support/toolchains.ts';

const lists = (language, body) => `cmake_minimum_required(VERSION 3.21)\nproject(a ${language})\n${body}\n`;
const program = (value) => `#include <assert.h>\nint main(void) { assert(${value}); return 0; }\n`;

test('builds outside the tree, and never runs an old binary', async () => {
  needs('cmake');
  const root = temporaryFolder({
    'CMakeLists.txt': lists('C', 'enable_testing()\nadd_executable(a a.c)\nadd_test(NAME a COMMAND a)'),
    'a.c': program(1),
  });
  const cache = temporaryFolder();
  const run = () => observeIn(root, ctest, {}, { cache });
  expect(statuses(await run())).toEqual({ a: 'passed' });
  expect(readdirSync(root).sort()).toEqual(['CMakeLists.txt', 'a.c']);

  writeBackdated(root, 'a.c', program('1 == 2'));
  expect(testNamed(await run(), 'a')).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('1 == 2'),
  });

  writeFiles(root, { 'a.c': program('missing') });
  expect((await run()).report.tests).toMatchObject([
    { id: '.', kind: 'unloaded', file: 'a.c', line: 2, message: expect.stringContaining('missing') },
  ]);
});

test('tells skipped from not run, reruns one test, and forgets tests that are no longer enabled', async () => {
  needs('cmake');
  const tests = `add_test(NAME "c++ (a)" COMMAND \${PASSES})
    add_test(NAME off COMMAND false)
    add_test(NAME skips COMMAND false)
    add_test(NAME lost COMMAND no-such-program)
    set_tests_properties(off PROPERTIES DISABLED ON)
    set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 1)`;
  const root = temporaryFolder({ 'CMakeLists.txt': lists('NONE', `enable_testing()\n${tests}`) });
  const cache = temporaryFolder();
  const run = (job) => observeIn(root, ctest, { args: ['-D', 'PASSES=true', '-j2'] }, { cache, ...job });

  const all = await run();
  expect(statuses(all)).toEqual({ 'c++ (a)': 'passed', off: 'skipped', skips: 'skipped', lost: 'failed' });
  expect(statuses(await run({ only: [testNamed(all, 'c++ (a)')] }))).toEqual({ 'c++ (a)': 'passed' });

  writeFiles(root, { 'CMakeLists.txt': lists('NONE', tests) });
  expect((await run()).report).toMatchObject({ tests: [], problem: expect.stringContaining('no tests') });
});

test('a missing package or compiler is a fault, and a mistake in the lists is a failure', async () => {
  needs('cmake');
  const run = (text, args = []) => observeIn(temporaryFolder({ 'CMakeLists.txt': text }), ctest, { args });
  expect(await run(lists('NONE', 'find_package(Absent REQUIRED)'))).toMatchObject({
    cause: 'CMake cannot find Absent',
  });
  expect((await run(lists('C', ''), ['-DCMAKE_C_COMPILER=no-such-cc'])).remedy).toContain(
    'install a C compiler',
  );
  expect((await run(lists('NONE', 'find_package(Optional)\nnonsense()'))).report.tests).toMatchObject([
    { kind: 'unloaded', file: 'CMakeLists.txt', line: 4, message: 'Unknown CMake command "nonsense".' },
  ]);
});

test('is detected at the top of a project that enables testing', () => {
  const detect = (text) => ctest.detect(folderOf({ 'CMakeLists.txt': text }));
  const texts = [lists('C', 'include(CTest)'), lists('C', '# enable_testing()'), 'enable_testing()'];
  expect(texts.map(detect)).toEqual([true, false, false]);
});
