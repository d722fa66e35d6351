import { expect, test } from 'vitest';
import { doubleProject } from '../../support/guarded.ts';
import { project } from '../../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, FIXED_DOUBLE } from '../../support/samples.ts';
import { needs } from '../../support/toolchains.ts';

/** In each language: a project, a new function, and one test that asserts its result beside one that only calls it. */
const LANGUAGES = {
  python: {
    toolchain: 'pytest',
    project: {
      'pytest.ini': '[pytest]\npythonpath = .\n',
      'm.py': '',
      'test_old.py': 'def test_old(): pass\n',
    },
    change: {
      'm.py': 'def spread(a, b):\n    """The gap."""\n    return b - a\n\ndef unused(): return 1\n',
      'test_new.py':
        'from m import spread\ndef test_real(): assert spread(1, 5) == 4\ndef test_hollow():\n    spread(1, 5)\n    assert callable(spread)\n',
    },
  },
  javascript: {
    project: {
      'b3ubot.yaml': 'checks: { unit: { use: node_test } }',
      'm.mjs': '',
      'old.test.mjs': "import test from 'node:test';\ntest('old', () => {});\n",
    },
    change: {
      'm.mjs': 'export const spread = (a, b) => b - a;\nexport function unused() { return true; }\n',
      'new.test.mjs': `import assert from 'node:assert';
import test from 'node:test';
import { spread } from './m.mjs';
test('real', () => assert.equal(spread(1, 5), 4));
test('hollow', () => assert(spread(1, 5) || spread));\n`,
    },
  },
  go: {
    toolchain: 'go',
    project: {
      'go.mod': 'module m\n\ngo 1.20\n',
      'm.go': 'package m\n',
      'old_test.go': 'package m\nimport "testing"\nfunc TestOld(t *testing.T) {}\n',
    },
    change: {
      'm.go':
        'package m\nfunc Spread(a, b int) (gap int, err error) { return b - a, nil }\nfunc unused() []int { return nil }\n',
      'new_test.go': `package m
import "testing"
func TestReal(t *testing.T) { if gap, _ := Spread(1, 5); gap != 4 { t.Fatal(gap) } }
func TestHollow(t *testing.T) { if Spread(1, 5); t == nil { t.Fatal() } }\n`,
    },
  },
  rust: {
    toolchain: 'cargo',
    project: {
      'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      '.gitignore': 'target\nCargo.lock\n',
      'src/lib.rs': '#[test]\nfn old() {}\n',
    },
    change: {
      'src/lib.rs': `pub fn spread(a: f64, b: f64) -> f64 { b - a }
pub fn unused() -> Vec<u8> { b"x".to_vec() }
#[test]\nfn old() {}
#[test]\nfn real() { assert_eq!(spread(1.0, 5.0), 4.0); }
#[test]\nfn hollow() { assert!(spread(1.0, 5.0) != 99.0 || true); }\n`,
    },
  },
};

test.each(Object.keys(LANGUAGES))(
  'in %s, only a test that notices broken code is credited',
  async (language) => {
    const { toolchain, project: files, change } = LANGUAGES[language];
    if (toolchain) needs(toolchain);
    const repo = project(files);
    repo.write(change);
    const { json } = await repo.run('check --prove --json');
    expect(json.gates.at(-1).proof).toMatchObject({
      fail_without: [expect.stringMatching(/real/i)],
      notice_nothing: [expect.stringMatching(/hollow/i)],
      unnoticed: [{ name: 'unused' }],
    });
  },
);

test('a test that passes on the old source too proves nothing, and the verdict stays', async () => {
  const repo = doubleProject();
  const added =
    "test('three', () => assert.equal(double(3), 6));\ntest('idle', () => assert(double(1) > 0));\n";
  repo.write({ ...FIXED_DOUBLE, 'double.test.js': BUGGY_DOUBLE_PROJECT['double.test.js'] + added });
  const { code, output } = await repo.run('check --prove');
  expect(code).toBe(0);
  expect(output).toContain('2 tests added: 1 proves this change, in 1 run');
  expect(output).toContain('proves nothing: double.test.js::idle');
});
