import { chmodSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { script } from '../../../src/ecosystems/command/script.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { observeIn } from '../../support/observe.ts';

const runScript = (root, name) => observeIn(root, script, { tier: 'T2', use: 'script', name });

test.each([
  ['executable', '#!/bin/sh\ntest -d ci && exit 7', 0o755],
  ['with no first line', 'test -d ci && exit 7', 0o755],
  ['for another interpreter', '#!/usr/bin/env node\nprocess.exit(7)', 0o644],
  ['with flags for its shell', '#!/bin/sh -e\n(exit 7)\nexit 0', 0o755],
])('runs a script from the root: %s', async (_, text, mode) => {
  const root = temporaryFolder({ 'ci/my gate': text });
  chmodSync(join(root, 'ci/my gate'), mode);
  expect(await runScript(root, 'ci/my gate')).toMatchObject({ exitCode: 7, report: { kind: 'exit' } });
});

test.each([
  ['absent.sh', /does not exist/],
  ['../outside.sh', /outside the workspace/],
  ['link.sh', /outside the workspace/],
  ['crlf.sh', /CRLF/],
  ['flags.sh', /not executable/],
  ['bom.sh', /byte order mark/],
])('%s cannot run', async (name, cause) => {
  const top = temporaryFolder({
    'outside.sh': '#!/bin/sh',
    'root/crlf.sh': '#!/bin/sh\r\nexit 0\r\n',
    'root/bom.sh': '\uFEFF#!/bin/sh\nexit 0\n',
  });
  writeFileSync(join(top, 'root/flags.sh'), '#!/bin/sh -e');
  symlinkSync('../outside.sh', join(top, 'root/link.sh'));
  expect((await runScript(join(top, 'root'), name)).cause).toMatch(cause);
});
