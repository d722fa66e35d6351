import assert from 'node:assert/strict';
import { parseConfig } from '../../src/core/config/parse.ts';
import { UserFacingError } from '../../src/core/errors.ts';
import { maskFor } from '../../src/core/secrets/mask.ts';
import * as cmake from '../../src/ecosystems/cmake/syntax.ts';
import { readGoRun } from '../../src/ecosystems/go/results.ts';
import { scriptCommands } from '../../src/ecosystems/javascript/scripts.ts';
import { mergeGradle, mergePom } from '../../src/ecosystems/jvm/test-settings.ts';
import { mergeMakefile } from '../../src/ecosystems/make/makefile.ts';
import { mergeIni } from '../../src/ecosystems/python/test-side.ts';
import { readPrograms } from '../../src/ecosystems/rust/libtest.ts';
import { parsePayload } from '../../src/hooks/protocol.ts';
import { parseIntents } from '../../src/hooks/tool-use/intents.ts';
import { BadChange } from '../../src/providers/editing/confine.ts';
import { changesIn } from '../../src/providers/human/pasted-changes.ts';
import { readVerdict } from '../../src/review/answers.ts';
import { parseStep, printStep } from '../../src/syntax/step-file/step-file.ts';
import { ledgerRows, withLedgerRow } from '../../src/units/ledger/rows.ts';
import { parseGates } from '../../src/units/step/gates.ts';
import { parseQuestions } from '../../src/units/step/questions.ts';
import { parseStamps, withRecord } from '../../src/units/step/records.ts';
import { STEP } from '../support/formats.ts';

const againstItself = (graft) => (text) => assert.equal(graft(text, text), undefined);

/**
 * Each parser with a sample to mutate, what must hold of any text, and the one kind of error that it may throw.
 * `onceSlow` are texts that took too long, and are tried first.
 */
export const PARSERS = {
  'step file': {
    sample: `May change: a/**\n${STEP}\n- **G4**: [t2: a.sh]\n\`\`\`\nx\n\`\`\`\n`,
    throws: UserFacingError,
    read(text) {
      const step = parseStep('steps/step.1.txt', text);
      assert.equal(printStep(step), text);
      const record = { title: 'ENGINE CLOSE RECORD', fields: { at: 'noon' } };
      const stamped = parseStep(step.path, printStep(withRecord(step, record)));
      assert.deepEqual(
        parseStamps(stamped).find(({ title }) => title === record.title).fields,
        record.fields,
      );
      parseQuestions(step);
      assert.equal(parseGates(stamped, []).machine.length, parseGates(step, []).machine.length);
    },
  },
  config: {
    sample: `checks:
  lint: &a { tier: T0, use: ruff } # note
  unit: { <<: *a, cwd: "services/api", args: [-x], timeout: 120 }
  e2e:
    run: [make, e2e]
    report: 'build/junit.xml'
env:
  - DATABASE_URL
providers:
  local: { api: openai-compatible, base_url: "http://127.0.0.1:1/v1", model: m }
max_repairs: 2
`,
    throws: UserFacingError,
    onceSlow: [{ head: '', piece: ']', times: 30_000, tail: '' }],
    // A swollen config is at its size limit, where the yaml library takes most of a second over nothing but errors.
    slowMs: 2000,
    read: parseConfig,
  },
  ledger: {
    sample:
      '# Ledger\n\n| Unit | Goal | State |\n| --- | :-: | --- |\n| `U1` | a \\| b | DRAFTING |\n\n```\nx\n```\n',
    throws: UserFacingError,
    onceSlow: [{ head: '| Unit | Goal | Stat', piece: '|', times: 60_000, tail: 'e |\n| - | - | - |\n' }],
    read(text) {
      const others = (rows) => (rows ?? []).filter(({ unit }) => unit.toUpperCase() !== 'U9');
      const rows = ledgerRows(withLedgerRow(text, { unit: 'U9', goal: 'a | b', state: 'RETRO' }));
      assert.deepEqual(others(rows), others(ledgerRows(text)));
      assert.equal(rows.length, others(rows).length + 1);
    },
  },
  'hook payload': {
    sample:
      '{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Edit","tool_input":{"file_path":"a/b"}}',
    throws: UserFacingError,
    read: (text) => parseIntents(parsePayload('pre-tool-use', text).tool, '/project', {}),
  },
  "agent's shell command": {
    sample: `cd a && X=1 git -C . commit -m "$(cat <<'EOF'\nhi\nEOF\n)" 2>&1 | tee \`x\` > \${HOME}/b; (sh -c 'rm -rf $A') # c`,
    onceSlow: [
      { head: '', piece: 'cd a;', times: 12_000, tail: '' },
      { head: 'cat <<', piece: 'E', times: 60_000, tail: '\nx\n' },
      { head: 'cat', piece: " <<'EOF'\n", times: 7000, tail: '' },
    ],
    read: (command) => parseIntents({ name: 'Bash', input: { command } }, '/project', { HOME: '/home' }),
  },
  'package script': {
    sample: 'cross-env A=1 c8 node --test "test/**" && npm run lint -- -x || run-s test:* | tee $LOG',
    read: (test) => scriptCommands({ scripts: { test, lint: 'eslint .', 'test:a': 'jest' } }, 'test'),
  },
  'pasted reply': {
    sample: `a.txt\n<<<<<<< SEARCH\nx\n=======\ny\n>>>>>>> REPLACE\nFILE: b.txt\n\`\`\`\nz\n\`\`\`\nEND FILE
\`\`\`diff\n--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n k\n-x\n+y\n\`\`\`\n`,
    onceSlow: [
      { head: 'FILE: b.txt\n```\n', piece: '\n', times: 19_000, tail: '```\nEND FILE\n' },
      { head: '', piece: ' b.txt\n```\n', times: 5454, tail: '' },
    ],
    throws: BadChange,
    read: (text) => changesIn(text, ['a.txt']),
  },
  "reviewer's answer": {
    sample: 'I looked.\n```json\n{\n"verdict": "reject", "reasons": ["a {b}"]\n}\n```\n',
    throws: UserFacingError,
    onceSlow: [{ head: '"verdict"', piece: '{b}"]\n}\n', times: 7500, tail: '' }],
    read: readVerdict,
  },
  secrets: {
    sample:
      'key=sk-ant-abc password: "hunter2hunter2" https://u:p@h/ Bearer eyJa.eyJb.c\n-----BEGIN PRIVATE KEY-----\nAA\n',
    read: (text) => assert.ok(!maskFor(['hunter2hunter2'])(text).includes('hunter2hunter2')),
  },
  'cargo test output': {
    sample: `     Running unittests src/lib.rs (target/debug/deps/a-1f)\n\nrunning 2 tests\ntest a::b ... ok\ntest c ... FAILED

failures:\n\n---- c stdout ----\nthread 'c' panicked at src/lib.rs:3:5:\nno\n
test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out\n   Doc-tests a\ntest src/lib.rs - f (line 3) ... ok\n`,
    readsFile: true,
    onceSlow: [
      { head: '     Running a (b)\nrunning 1 test\n', piece: 'test ', times: 12_000, tail: '\n' },
      { head: '     Running a', piece: ' f (', times: 15_000, tail: '.\n' },
    ],
    read: readPrograms,
  },
  'go test output': {
    sample: `# a\n./a.go:3:1: no\n{"Action":"run","Package":"a","Test":"T/x"}
{"Action":"output","Package":"a","Test":"T/x","Output":"    a_test.go:5: no\\n"}\n{"Action":"fail","Package":"a"}\n`,
    readsFile: true,
    onceSlow: [{ head: '', piece: '\n{', times: 30_000, tail: '' }],
    read: (path) => readGoRun(path, () => undefined),
  },
  CMake: {
    sample: '# c\nif(A)\n  add_test(NAME t COMMAND "a \\" b" [=[x]=] $<V>)\nendif()\n#[[ d ]]\n',
    throws: SyntaxError,
    read: (text) => cmake.print(cmake.parse(text)),
  },
  Makefile: {
    sample: 'A := 1\n.PHONY: test\ntest: build \\\n  more\n\tpytest $(A) # c\n\ndefine X\ny\nendef\n',
    read: againstItself(mergeMakefile),
  },
  INI: {
    sample: '; c\n[metadata]\nname = a\n\n[tool:pytest]\naddopts =\n  -x\n',
    read: againstItself(mergeIni(['tool:pytest'])),
  },
  'pom.xml': {
    sample:
      '<project><!-- c --><skipTests>1</skipTests><plugin><artifactId>maven-surefire-plugin</artifactId></plugin></project>',
    onceSlow: [{ head: '', piece: '<plugin>', times: 7500, tail: '' }],
    read: againstItself(mergePom),
  },
  Gradle: {
    sample: "plugins { id 'java' }\n// c\ntest {\n  exclude '**/A*'\n}\ntasks.withType<Test> { }\n",
    read: againstItself(mergeGradle),
  },
};
