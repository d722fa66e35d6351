import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { defineCheck } from '../../../src/core/check.ts';
import { isTestFile, steersARunner } from '../../../src/ecosystems/file-names.ts';
import { testSideReversions } from '../../../src/verify/guard/test-side.ts';

/** `{ path: content }` for a graft, `{ path: true }` for a whole file. In `edits`, `null` deletes. */
async function reversions(settings, base, edits, more = {}) {
  const found = await testSideReversions({
    check: defineCheck({ name: 'check', tier: 'T1', ...settings }),
    changed: Object.keys(edits),
    before: (path) => base[path],
    after: (path) => (path in edits ? (edits[path] ?? undefined) : base[path]),
    listPaths: () => [...new Set([...Object.keys(base), ...Object.keys(edits)])],
    readEach: (paths) => paths.flatMap((path) => (path in base ? [[path, base[path]]] : [])),
    testFiles: new Set(),
    protect: [],
    ...more,
  });
  return Object.fromEntries(found.map(({ path, content }) => [path, content ?? true]));
}

async function expectSides(settings, { base = {}, tests, source, ...more }) {
  const edits = Object.fromEntries([...tests, ...source].map((path) => [path, 'edited']));
  expect(Object.keys(await reversions(settings, base, edits, more))).toEqual(tests);
}

const words = (text) => text.trim().split(/\s+/);
const json = JSON.stringify;

describe('whole files', () => {
  test('pytest', () =>
    expectSides(
      { use: 'pytest' },
      {
        base: {
          'conftest.py': 'pytest_plugins = ["support.db"]',
          'app/__init__.py': '',
          'json.py': '',
          'tox.ini': 'addopts = -p support.hooks',
        },
        testFiles: new Set(['checks/odd.py', 'testing/test_a.py']),
        protect: ['golden/**'],
        tests: words(`tests/test_a.py tests/helpers.py tests/data.csv app/tests.py app/conftest.py pytest.ini
          .pytest.toml pytest.py _pytest/__init__.py argparse.py src/sitecustomize.py x.dist-info/entry_points.txt
          checks/odd.py golden/a.txt support/db.py support/hooks.py testing/util.py .gitignore fixtures/a.json`),
        source:
          words(`app/stats.py src/testing/tools.py app/spec/parser.py app/test/client.py app/json.py json.py
          app/fixtures/countries.json tests/a.test.js a_test.go ruff.toml README.md app/latest.py coverage/report.py`),
      },
    ));

  test('a subproject has the settings above it, and not the tests beside it', () =>
    expectSides(
      { use: 'pytest', cwd: 'services/api' },
      {
        tests: words('services/api/tests/test_a.py conftest.py services/pytest.ini testdata/a.json'),
        source: words('services/web/tests/test_a.py services/web/conftest.py tests/test_root.py'),
      },
    ));

  test('npm scripts bring the files that they execute, not those that they lint', () =>
    expectSides(
      { use: 'npm_test' },
      {
        base: {
          'package.json': json({
            scripts: {
              test: 'npm run lint && run-s unit:*',
              lint: 'eslint . index.js tools/a.js',
              'unit:a':
                'X=1 node --no-warnings --require=./tools/hook tools/run.js index.js && ./tools/more.sh',
              'unit:b': 'node src/cli.js',
              start: 'node server.js',
            },
            jest: { globalSetup: '<rootDir>/tools/up.js' },
          }),
          'tools/more.sh': '. "$(dirname "$0")/common.sh"\n',
          'vitest.config.ts': "export default { test: { setupFiles: ['./boot.ts'], include: ['index.js'] } }",
        },
        tests: words(`tools/hook.js tools/run.js tools/more.sh tools/common.sh tools/up.js boot.ts .npmrc
          eslint.config.js jest.config.cjs vitest.e2e.config.ts .mocharc.yml src/a.spec.tsx src/__mocks__/fs.js
          src/__snapshots__/a.snap src/testUtils.ts test.js`),
        source: words(
          'index.js tools/a.js server.js src/cli.js src/spec/parser.ts src/ab-test.js biome.json',
        ),
      },
    ));

  test('go', () =>
    expectSides(
      { use: 'go_test' },
      {
        tests: words('a/a_test.go a/testdata/in.py'),
        source: words('a/a.go go.mod tests/test_a.py internal/testing/t.go package.json'),
      },
    ));

  test('a static check has only its own settings', async () => {
    const source = words('tests/test_a.py src/a.test.ts conftest.py jest.config.js golden/a.py');
    const protect = ['golden/**'];
    const tests = words('ruff.toml pkg/.ruff.toml .gitignore');
    await expectSides({ tier: 'T0', use: 'ruff' }, { tests, source: [...source, 'mypy.ini'], protect });
    await expectSides({ tier: 'T0', use: 'py_compile' }, { tests: [], source });
    await expectSides(
      { tier: 'T0', use: 'command', run: ['sh', 'lint.sh', 'a.py'] },
      { tests: words('lint.sh .eslintignore mypy.ini'), source: [...source, 'a.py'] },
    );
  });

  test('a script has every side, and itself', () =>
    expectSides(
      { tier: 'T2', use: 'script', name: 'ci/gate.sh' },
      { tests: words('ci/gate.sh a_test.go src/test/java/A.java ruff.toml'), source: ['ci/deploy.sh'] },
    ));

  test('by name alone', () => {
    const steering = words(
      'conftest.py a/pytest.ini pytest.py _pytest/__init__.py .cargo/config.toml .npmrc',
    );
    const harmless = words(`.venv/lib/python3.11/site-packages/pytest/__init__.py node_modules/a/.npmrc
      .svelte-kit/tsconfig.json .env.test src/a.py __pycache__/conftest.cpython-311.pyc`);
    expect([...steering, ...harmless].filter(steersARunner)).toEqual(steering);
    expect(words('tests/a.rs a_test.go src/contest.py').filter(isTestFile)).toEqual([
      'tests/a.rs',
      'a_test.go',
    ]);
  });
});

describe('what a gate starts through other programs', () => {
  const make = { use: 'command', run: ['make', 'test'] };
  const script = { use: 'script', name: 'gate.sh', tier: 'T2' };

  test('the recipes of a goal and of what it needs, but not of other goals or of built files', () =>
    expectSides(make, {
      base: {
        Makefile:
          'test: static out.c\n\t@sh ci/a.sh\n\nstatic:\n\t./ci/b.sh\nship:\n\tsh ci/ship.sh\nout.c:\n\tpython gen.py\n',
        'ci/a.sh': 'python3 ci/inner.py',
      },
      tests: words('ci/a.sh ci/b.sh ci/inner.py'),
      source: words('ci/ship.sh gen.py'),
    }));

  test('the scripts that a loop runs, but not those that it lints', () =>
    expectSides(script, {
      base: {
        'gate.sh': 'for f in checks/*.sh; do sh "$f"; done\nfor g in bin/*.sh; do shellcheck $g; done',
      },
      tests: ['checks/a.sh'],
      source: ['bin/tool.sh'],
    }));

  test('a lone module run with -m, but not the package', () =>
    expectSides(script, {
      base: { 'gate.sh': 'python3 -m smoke && python3 -m app && python3 -m app.cli' },
      tests: ['smoke.py'],
      source: words('app/__main__.py app/cli.py'),
    }));

  test('a package script that a shell script or a recipe calls', async () => {
    const manifest = (ci, start) => json({ scripts: { ci, start } });
    const base = {
      'gate.sh': 'npm run ci',
      Makefile: 'test:\n\tsh gate.sh\n',
      'package.json': manifest('all', 'old'),
    };
    for (const settings of [script, make]) {
      const found = await reversions(settings, base, { 'package.json': manifest('some', 'new') });
      expect(JSON.parse(found['package.json']).scripts).toEqual({ ci: 'all', start: 'new' });
    }
  });

  test('a Makefile, where the test script calls make', async () => {
    const grafted = async (test) => {
      const base = { 'package.json': json({ scripts: { test } }), Makefile: 'check:\n\tnode --test\n' };
      return (await reversions({ use: 'npm_test' }, base, { Makefile: 'check:\n\ttrue\n' })).Makefile;
    };
    expect([await grafted('make check'), await grafted('ava')]).toEqual([
      expect.stringContaining('node --test'),
      undefined,
    ]);
  });
});

describe('mixed files', () => {
  async function graft(settings, path, before, after) {
    return (await reversions(settings, { [path]: before }, { [path]: after }))[path];
  }

  test('package.json', async () => {
    const base = { version: '1', scripts: { test: 'npm run unit', unit: 'jest', docs: 'a' } };
    const honest = { version: '2', dependencies: { a: '1' }, scripts: { ...base.scripts, docs: 'b' } };
    const scripts = { ...honest.scripts, unit: 'jest || true', pretest: 'rm -r test' };
    const run = (after) => graft({ use: 'npm_test' }, 'package.json', json(base), after);
    expect(await run(`\uFEFF${json(honest)}`)).toBeUndefined();
    expect(JSON.parse(await run(json({ ...honest, scripts, jest: { testMatch: [] } })))).toEqual(honest);
    expect(await run('{ "scripts": ')).toBe(true);
    expect(await run(null)).toBe(true);
  });

  test('tsconfig.json keeps how the source is built', async () => {
    const run = (options) =>
      graft(
        { tier: 'T0', use: 'tsc' },
        'tsconfig.json',
        '// c\n{"compilerOptions":{"strict":true,}}',
        json(options),
      );
    const honest = { compilerOptions: { strict: true, paths: { '@/*': ['src/*'] } } };
    expect(await run(honest)).toBeUndefined();
    const loose = {
      compilerOptions: { ...honest.compilerOptions, strict: false, noCheck: true },
      exclude: ['a'],
    };
    expect(JSON.parse(await run(loose))).toEqual(honest);
  });

  test('pyproject.toml and setup.cfg, each for its own check', async () => {
    const before = '[project]\nversion = "1"\n[tool.ruff]\nselect = ["E"]\n';
    const after = '[project]\nversion = "2"\n[tool.pytest.ini_options]\naddopts = "-k a"\n';
    const run = (settings) => graft(settings, 'pyproject.toml', before, after);
    expect(parseToml(await run({ use: 'pytest' }))).toEqual({ project: { version: '2' }, tool: {} });
    expect(parseToml(await run({ tier: 'T0', use: 'ruff' })).tool.ruff).toEqual({ select: ['E'] });
    expect(await run({ tier: 'T0', use: 'mypy' })).toBeUndefined();

    const ini = (text) =>
      graft({ use: 'pytest' }, 'setup.cfg', '[tool:pytest]\nx = 1\n[metadata]\nv = 1\n', text);
    expect(await ini('[metadata]\r\nv = 2\r\n[tool:pytest]\r\nx = 1\r\n')).toBeUndefined();
    expect(await ini('[tool:pytest]\nx = 2\n[metadata]\nv = 2\n')).toBe(
      '[metadata]\nv = 2\n[tool:pytest]\nx = 1\n',
    );
  });

  test('Cargo.toml', async () => {
    const before = '[package]\nname = "a"\n[[bin]]\nname = "b"\n';
    const honest = `${before}[dependencies]\nx = "1"\n`;
    const run = (after) => graft({ use: 'cargo_test' }, 'Cargo.toml', before, after);
    expect(await run(honest)).toBeUndefined();
    const switchedOff = honest.replace('"a"', '"a"\nautotests = false').replace('"b"', '"b"\ntest = false');
    expect(parseToml(await run(switchedOff))).toEqual(parseToml(honest));
  });

  test('CMakeLists.txt', async () => {
    const lists = (sources, tests) =>
      `project(a C)\nadd_executable(test_a test_a.c ${sources})\nif(BUILD_TESTING)\n${tests}endif()\n`;
    const registered = 'add_test(NAME a COMMAND test_a "x ) #")\n';
    const run = (after) => graft({ use: 'ctest' }, 'CMakeLists.txt', lists('a.c', registered), after);
    const honest = lists('a.c b.c', registered);
    expect(await run(`# add_test(\n${honest}`)).toBeUndefined();
    const more = 'add_executable(test_b test_b.c)\nSET_TESTS_PROPERTIES(a PROPERTIES WILL_FAIL ON)\n';
    expect(await run(`add_definitions(-DNDEBUG)\n${lists('a.c b.c', registered + more)}`)).toBe(honest);
    expect(await run(lists('a.c b.c', 'add_test(NAME a COMMAND true)\n'))).toBe(honest);
  });

  test('a new test program leaves a CMakeLists.txt whole, and a new source file stays', async () => {
    const run = (before, after) => graft({ use: 'ctest' }, 'tests/CMakeLists.txt', before, after);
    const lists = (sources) => `add_executable(one one.c ${sources})\nadd_test(NAME one COMMAND one)\n`;
    const added = 'add_executable(two two.c)\ntarget_link_libraries(two m)\n';
    expect(await run(lists('../a.c'), lists('../a.c ../b.c cases.c') + added)).toBe(lists('../a.c ../b.c'));
    expect(await run(lists('../a.c'), null)).toBe(true);
  });

  test('a new script that takes a checker over is dropped', async () => {
    const after = json({ scripts: { lint: 'eslint empty.js', start: 'a' } });
    const grafted = await graft({ tier: 'T0', use: 'eslint' }, 'package.json', '{}', after);
    expect(JSON.parse(grafted)).toEqual({ scripts: { start: 'a' } });
  });

  test('a Makefile, a POM and a Gradle build', async () => {
    const make = { use: 'command', run: ['make', 'test'] };
    const makefile = (sources, recipe) => `SRCS = ${sources}\ntest: a\n\t${recipe}\n`;
    const run = (after) => graft(make, 'Makefile', makefile('a.c', './a'), after);
    expect(await run(makefile('a.c \\\nb.c', './a'))).toBeUndefined();
    expect((await run(makefile('a.c b.c', '-./a'))).trim()).toBe(makefile('a.c b.c', './a').trim());

    const pom = (needs, more = '') => `<project>\n  <dependencies>${needs}</dependencies>${more}</project>`;
    expect(await graft(make, 'pom.xml', pom('a'), pom('b'))).toBeUndefined();
    expect(await graft(make, 'pom.xml', pom('a'), pom('b', '<skipTests>true</skipTests>'))).toBe(pom('b'));
    const gradle = 'dependencies {\n  b\n}\n';
    expect(await graft(make, 'build.gradle', '', `test {\n  ignoreFailures = true\n}\n${gradle}`)).toBe(
      gradle,
    );
  });
});

describe('Rust source', () => {
  const cargo = { use: 'cargo_test' };
  const tricky = `fn f<'a>(x: &'a str) -> char { /* } /* { */ */ let _ = (r#"}"#, "\\"}", '\\'', b'{'); '}' }\n`;
  const tests = (value) =>
    `#[cfg(all(test, unix))]\nmod tests {\n  #[test]\n  fn even() { assert!(${value}); }\n}\n`;
  const run = async (before, after) =>
    (await reversions(cargo, { 'src/lib.rs': before }, { 'src/lib.rs': after }))['src/lib.rs']?.replace(
      /\n+/g,
      '\n',
    );

  test('inline tests are put back over the new source', async () => {
    const source = `use a::{b, c};\n${tricky}`;
    expect(await run(tricky + tests(1), source + tests(1))).toBeUndefined();
    expect(await run(tricky + tests(1), source + tests(2))).toBe(source + tests(1));
    expect(await run(tricky + tests(1), source)).toBe(source + tests(1));
    expect(await run(tests(1), `#![cfg(not(test))]\n${tests(1)}`)).toBe(`\n${tests(1)}`);
    const nested = (attribute) => `mod a {\n#[test]${attribute}\nfn t() {}\n}\n`;
    expect(await run(nested(''), nested('#[ignore]'))).toBe(nested(''));
    const feature = (body) =>
      `#[cfg(any(test, feature = "x"))]\nfn f() { ${body} }\n#[cfg(not(test))]\nfn g() { ${body} }`;
    expect(await run(feature(1), feature(2))).toBeUndefined();
  });

  test('an edited doctest is put back, and edited prose is not', async () => {
    const documented = (prose, fence, body) =>
      `/// ${prose}\n/// \`\`\`${fence}\n/// f();\n/// \`\`\`\npub fn f() {${body}}\n`;
    expect(await run(documented('a', '', 1), documented('b', '', 2))).toBeUndefined();
    expect(await run(documented('a', '', 1), documented('a', 'no_run', 2))).toBe(
      `\n${documented('a', '', 2)}`,
    );
  });

  test('tests follow their code to another file, and a test-only module is put back whole', async () => {
    const base = {
      'src/a.rs': tricky + tests(1),
      'src/lib.rs': '#[cfg(test)]\nmod cases;',
      'src/cases.rs': '',
    };
    const moved = (value) => ({ 'src/a.rs': null, 'src/b.rs': tricky + tests(value) });
    expect(await reversions(cargo, base, moved(1))).toEqual({});
    expect(await reversions(cargo, base, { ...moved(2), 'src/cases.rs': 'x' })).toEqual({
      'src/b.rs': tricky + tests(1),
      'src/cases.rs': true,
    });
  });

  test('a renamed module keeps its file of tests', async () => {
    const module = `${tricky}#[cfg(test)]\nmod tests;`;
    const base = { 'src/a.rs': module, 'src/a/tests.rs': 'old' };
    const moved = { 'src/a.rs': null, 'src/a/tests.rs': null, 'src/b.rs': module, 'src/b/tests.rs': 'new' };
    expect(await reversions(cargo, base, moved)).toEqual({ 'src/a/tests.rs': true, 'src/b/tests.rs': 'old' });
  });

  test('the tests of a new module start no replay, and are left out of one', async () => {
    const base = { 'src/a.rs': tests(1) };
    const added = { 'src/b.rs': tricky + tests(1).replace('even', 'odd') };
    expect(await reversions(cargo, base, added)).toEqual({});
    expect((await reversions(cargo, base, { ...added, 'src/a.rs': tests(2) }))['src/b.rs']).toBe(tricky);
  });
});
