import { expect, test } from 'vitest';
import { phpunit } from '../../../src/ecosystems/php/phpunit.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { observeIn } from '../../support/observe.ts';
import { project } from '../../support/project.ts';
import { expectGuarded } from '../../support/suites.ts';
import { needs } from '../../support/toolchains.ts';

const FILES = {
  'src/double.php': '<?php function double($n) { return $n * 2; }',
  'tests/DoubleTest.php': `<?php
    require __DIR__ . '/../src/double.php';
    class DoubleTest extends PHPUnit\\Framework\\TestCase {
      function testAssertsNothing() {}
      function testTwo() { $this->assertSame(4, double(2)); }
    }`,
};

test('PHPUnit is detected, lists its tests, and is guarded', async () => {
  needs('phpunit');
  const failure = await expectGuarded(project(FILES), {
    gate: 'phpunit',
    id: 'DoubleTest::testTwo',
    bug: ['src/double.php', '* 2', '* 3'],
    skip: ['tests/DoubleTest.php', '$this->', '$this->markTestSkipped(); $this->'],
  });
  expect(failure).toMatchObject({
    file: 'tests/DoubleTest.php',
    line: 5,
    message: 'Failed asserting that 6 is identical to 4.',
  });
});

test('an early exit is no pass, and a PHPUnit that Composer has not installed is an error', async () => {
  needs('phpunit');
  const run = (files) => observeIn(temporaryFolder({ ...FILES, ...files }), phpunit);
  expect(
    (await run({ 'src/double.php': '<?php function double($n) { exit(0); }' })).report.problem,
  ).toBeDefined();
  expect(await run({ 'composer.json': '{ "require-dev": { "phpunit/phpunit": "^9" } }' })).toMatchObject({
    ending: 'unrunnable',
    remedy: 'composer install',
  });
});
