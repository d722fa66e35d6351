import { describe, expect, test } from 'vitest';
import { defineCheck } from '../../../src/core/check.ts';
import { testSideReversions } from '../../../src/verify/guard/test-side.ts';

/** Which of `paths` are put back, when each is edited. */
async function putBack(settings, base, paths) {
  const files = { ...Object.fromEntries(paths.map((path) => [path, '\n'])), ...base };
  const found = await testSideReversions({
    check: defineCheck({ name: 'check', tier: 'T1', ...settings }),
    changed: paths,
    before: (path) => files[path],
    after: (path) => (paths.includes(path) ? 'edited' : files[path]),
    listPaths: () => Object.keys(files),
    readEach: (some) => some.flatMap((path) => (path in files ? [[path, files[path]]] : [])),
    root: '/project',
    testFiles: new Set(),
    protect: [],
  });
  return found.map(({ path }) => path);
}

const scripts = (table) => JSON.stringify({ scripts: table });

describe("a gate's script", () => {
  test.each([
    'sh "my tools/run all.sh"',
    "bash -euo pipefail 'my tools/run all.sh'",
    './my\\ tools/run\\ all.sh',
    'cd "my tools" && sh run\\ all.sh',
    'DIR="my tools"; sh "$DIR/run all.sh"',
    'timeout 60 env A=1 sh my" "tools/"run all".sh',
    `sh -c "sh 'my tools/run all.sh'"`,
    'sh "$(cd "$(dirname "$0")" && pwd)/my tools/run all.sh"',
    'out=$(sh "my tools/run all.sh")',
    'sh "/project/my tools/run all.sh"',
  ])('is found in: %s', async (test) => {
    const found = await putBack({ use: 'npm_test' }, { 'package.json': scripts({ test }) }, [
      'my tools/run all.sh',
      'my tools/other.sh',
    ]);
    expect(found).toEqual(['my tools/run all.sh']);
  });

  test.each([
    [['node', 'src/run.js'], {}, 'src/run.js'],
    [['uv', 'run', 'lib/all.py'], {}, 'lib/all.py'],
    [
      ['make', '-C', 'lib'],
      { 'lib/Makefile': 'include a.mk\nall:\n\t$(RUN)\n', 'lib/a.mk': 'RUN = perl all.pl\n' },
      'lib/all.pl',
    ],
    [['make', '-f', 'lib/rules'], {}, 'lib/rules'],
    [
      ['npm', '--prefix', 'web', 'run', 'all'],
      { 'web/package.json': scripts({ all: 'node lib/all' }) },
      'web/lib/all.js',
    ],
    [['node', 'run.js'], { 'run.js': "spawnSync('sh', ['lib/all.sh']);\n" }, 'lib/all.sh'],
    [['python3', 'run.py'], { 'run.py': 'subprocess.run([sys.executable, "inner.py"])\n' }, 'inner.py'],
    [['python3', 'ci/run.py'], { 'ci/run.py': 'import compare\n' }, 'ci/compare.py'],
    [['sh', '-c', 'sh lib/main.sh | tee log'], { 'lib/main.sh': 'node --test\n' }, 'lib/main.sh'],
    [['just', 'all'], { justfile: 'all:\n  @sh lib/all.sh\n' }, 'lib/all.sh'],
    [['sh', 'link.sh'], { 'link.sh': 'lib/all.sh' }, 'lib/all.sh'],
  ])('is reached from %j', async (run, base, script) => {
    expect(await putBack({ use: 'command', run }, base, [script, 'lib/product.js'])).toEqual([script]);
  });

  test("may lie outside the check's folder", async () => {
    const check = { use: 'command', cwd: 'app', run: ['sh', '../lib/a.sh'] };
    const paths = ['lib/a.sh', 'lib/b.sh'];
    expect(await putBack(check, { 'lib/a.sh': '. ../lib/b.sh\n' }, paths)).toEqual(paths);
  });

  test('is not the product that it imports, or whose output it looks at', async () => {
    const base = {
      'gate.sh':
        'node src/sum.js | grep 3\n[ "$(python3 lib/mean.py)" = 5 ]\nnode src/cli.js\nnode ci/more.js\n',
      'ci/more.js': "require('../src/stats.js');\n",
    };
    const product = ['src/sum.js', 'lib/mean.py', 'src/cli.js', 'src/stats.js'];
    expect(await putBack({ use: 'command', run: ['sh', 'gate.sh'] }, base, product)).toEqual([]);
  });
});

describe('data', () => {
  test.each([
    ['test/a.test.js', "readFileSync('answers/sums/one.txt', 'utf8')"],
    ['test/a.test.js', "read(join(__dirname, '..', 'answers', 'sums', 'one.txt'))"],
    ['test/a.test.js', "for (const name of readdirSync('answers')) compare(name)"],
    ['test/a.test.js', "read('../answers/sums/' + name + '.txt')"],
    ['tests/test_a.py', 'CASES = Path(__file__).parent.parent / "answers"'],
    ['tests/test_a.py', 'open(f"{ROOT}/answers/sums/{name}.txt")'],
    ['a_test.go', 'filepath.Glob("answers/*/*.txt")'],
    ['src/lib.rs', '#[cfg(test)]\nmod tests { const A: &str = include_str!("../answers/sums/one.txt"); }'],
  ])('is expected output if only %s reads it: %s', async (reader, text) => {
    const base = { [reader]: text, 'src/a.js': "// see 'answers/sums/one.txt'\n" };
    const found = await putBack({ use: 'command', run: ['all'] }, base, [
      'answers/sums/one.txt',
      'other/two.txt',
    ]);
    expect(found).toEqual(['answers/sums/one.txt']);
  });

  test.each(["require('../data/rates')", "read(join(here, 'data', name))", "open('rates.json')"])(
    'is source if the product reads it too: %s',
    async (text) => {
      const base = { 'test/a.test.js': "read('data/rates.json'); read('README.md')", 'src/a.js': text };
      expect(await putBack({ use: 'node_test' }, base, ['data/rates.json', 'README.md'])).toEqual([]);
    },
  );
});
