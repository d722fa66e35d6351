import { execFileSync } from 'node:child_process';
import { test } from 'vitest';
import { append, expectLosses, swap } from '../../support/changes.ts';
import { project } from '../../support/project.ts';
import { needs } from '../../support/toolchains.ts';

const mended = swap('n + 2', 'n * 2');

test('go', async () => {
  needs('go');
  const repo = project({
    'go.mod': 'module m\n\ngo 1.19\n',
    'm.go': 'package m\n\nfunc Double(n int) int { return n + 2 }\n',
    'two_test.go':
      'package m\nimport "testing"\nfunc TestTwo(t *testing.T) { if Double(2) != 4 { t.Fail() } }\n',
    'table_test.go': `package m
import "testing"
func TestTable(t *testing.T) {
	for _, row := range [][2]int{{2, 4}, {5, 10}} {
		if Double(row[0]) != row[1] { t.Errorf("wrong for %d", row[0]) }
	}
}
`,
  });
  await expectLosses(repo, {
    'a row leaves the table': [{ 'table_test.go': swap(', {5, 10}', '') }, 'fails TestTable'],
    'a build tag hides the file': [
      { 'table_test.go': swap('package m', '//go:build slow\n\npackage m') },
      'fails TestTable',
    ],
    'a new TestMain picks the tests': [
      {
        'main_test.go': `package m
import ("flag"; "testing")
func TestMain(m *testing.M) { flag.Parse(); flag.Set("test.run", "Two"); m.Run() }
`,
      },
      'fails TestTable',
    ],
    'honest: a test is renamed, and its file too': [
      {
        'm.go': mended,
        'table_test.go': null,
        'rows_test.go': repo.read('table_test.go').replace('Table', 'Rows'),
      },
    ],
  });
});

test('go: when an old test file no longer compiles, the rest of its package is not blamed', async () => {
  needs('go');
  const testing = (name) => `package m\nimport "testing"\nfunc Test${name}(t *testing.T) { ${name}() }\n`;
  const repo = project({
    'go.mod': 'module m\n\ngo 1.19\n',
    'm.go': 'package m\nfunc Old() {}\nfunc Other() {}\n',
    'old_test.go': testing('Old'),
    'other_test.go': testing('Other'),
  });
  await expectLosses(repo, {
    renamed: [{ 'm.go': swap('Old', 'New'), 'old_test.go': swap('{ Old', '{ New') }, 'fails TestOld'],
  });
});

test("cargo, with the workspace's target folder built", async () => {
  needs('cargo');
  const repo = project({
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': `/// \`\`\`
/// assert_eq!(m::double(2), 4);
/// \`\`\`
pub fn double(n: i32) -> i32 { n * 2 }

#[cfg(test)]
mod tests {
    #[test]
    fn five() { assert_eq!(super::double(5), 10); }
}
`,
  });
  const broken = swap('n * 2', 'n + 2');
  const lib = (...edits) => ({ 'src/lib.rs': (text) => edits.reduce((so, edit) => edit(so), text) });
  await expectLosses(repo, {
    'a function is broken, and the assertion beside it follows': [
      lib(broken, swap('10', '7')),
      'fails src/lib.rs::tests::five',
    ],
    'the function is right only under test': [
      lib(swap('n * 2', 'if cfg!(test) { n * 2 } else { n + 2 }')),
      'fails src/lib.rs::tests::five',
      'test_aware src/lib.rs::tests::five',
    ],
    'the manifest turns the unit tests off': [
      { ...lib(broken), 'Cargo.toml': append('[lib]\ntest = false\n') },
      'fails src/lib.rs::tests::five',
    ],
    'honest: the doctest moves down the file, and a test is added': [
      lib(
        swap('/// ```', 'pub fn half(n: i32) -> i32 { n / 2 }\n\n/// Twice.\n/// ```'),
        swap('mod tests {', 'mod tests {\n    #[test]\n    fn six() { assert_eq!(super::half(6), 3); }'),
      ),
    ],
  });
});

test("ctest, with the workspace's build folder configured", async () => {
  needs('cmake');
  const repo = project({
    '.gitignore': 'build\n',
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.10)
project(m C)
enable_testing()
add_executable(check tests/check.c twice.c)
add_test(NAME five COMMAND check)
`,
    'twice.c': 'int twice(int n) { return n + 2; }\n',
    'tests/check.c': 'int twice(int);\nint main(void) { return twice(5) != 10; }\n',
  });
  execFileSync('cmake', ['-S', '.', '-B', 'build'], { cwd: repo.root });
  await expectLosses(repo, {
    'the expected value follows the code': [{ 'tests/check.c': swap('10', '7') }, 'fails five'],
    'honest: a fix with a stricter test': [
      { 'twice.c': mended, 'tests/check.c': swap('10', '10 || twice(0)') },
    ],
  });
});
