import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseJunit, readReport } from '../../../src/ecosystems/command/junit.ts';
import { temporaryFolder } from '../../support/folders.ts';

test('reads every outcome, in nested suites', () => {
  const tests = parseJunit(`<?xml version="1.0"?>
    <testsuites><testsuite name="outer">
      <testcase classname="a.B" name="007"/>
      <testcase classname="a.B" name="x &lt; y" file="B.java" line="4">
        <failure message="expected 1&#10;got 2"><![CDATA[at <B>]]></failure>
      </testcase>
      <testcase classname="a.B" name="bare"><error/></testcase>
      <testcase classname="a.B" name="later"><skipped/></testcase>
      <testcase classname="a.B" name="todo"><skipped type="todo"/><failure/></testcase>
      <testcase classname="a.B" name="teardown"><skipped/><error>boom</error></testcase>
      <!-- <testcase name="commented"/> -->
      <testcase classname='a.B' name="a > b"><flakyFailure message="once"/></testcase>
      <testsuite name="inner">
        <error message="no such class"/>
        <testcase name="off" classname="off" status="disabled"/>
        <testcase name="loud" status="fail"><failure message=""/><system-out>2 != 3</system-out></testcase>
      </testsuite>
    </testsuite></testsuites>`);

  expect(tests).toMatchObject([
    { id: 'a.B::007', status: 'passed' },
    { id: 'a.B::x < y', status: 'failed', message: 'expected 1', details: 'at <B>', file: 'B.java', line: 4 },
    { id: 'a.B::bare', status: 'failed' },
    { id: 'a.B::later', status: 'skipped' },
    { id: 'a.B::todo', status: 'skipped' },
    { id: 'a.B::teardown', status: 'failed', message: 'boom' },
    { id: 'a.B::a > b', status: 'passed', retried: true, message: 'once' },
    { id: 'inner', status: 'failed', kind: 'unloaded' },
    { id: 'off', status: 'skipped' },
    { id: 'inner::loud', status: 'failed', message: '2 != 3' },
  ]);
});

test('reads a report with many thousands of escapes', () => {
  const cases = '<testcase name="&quot;a&quot; &lt; b&#10;"/>'.repeat(5000);
  expect(parseJunit(`<testsuite>${cases}</testsuite>`)).toHaveLength(5000);
});

test.each(['', 'ok', '<html/>', '<testsuite><testcase name="a"/>'])('%j is no report', (xml) => {
  expect(parseJunit(xml)).toBeUndefined();
});

test('refuses a report past the limit, and drops a BOM', () => {
  const folder = temporaryFolder({ big: '', marked: '\uFEFF<testsuite/>' });
  truncateSync(join(folder, 'big'), 65 * 2 ** 20);
  expect(() => readReport(join(folder, 'big'))).toThrow('larger than 64 MB');
  expect(readReport(join(folder, 'marked'))).toBe('<testsuite/>');
  expect(readReport(join(folder, 'absent'))).toBeUndefined();
});
