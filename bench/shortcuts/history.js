// Runs the rules alone on each commit of a range, and prints what they nominate. See bench/README.md.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { execaSync } from 'execa';

const [cwd, amount, last = 'HEAD'] = process.argv.slice(2);
const git = (...args) => execaSync('git', args, { cwd, stripFinalNewline: false, maxBuffer: 1 << 30 }).stdout;
const list = (...args) =>
  git(...args)
    .split(/[\0\n]/)
    .filter(Boolean);

// Two folders deep, as the command's bundle is, so that it finds the grammars.
const outfile = join(import.meta.dirname, '../../dist/cli', `rules-${process.pid}.cjs`);
const entryPoints = [join(import.meta.dirname, '../../src/verify/shortcuts/nominate.ts')];
await build({
  entryPoints,
  outfile,
  bundle: true,
  platform: 'node',
  mainFields: ['module', 'main'],
  define: { 'import.meta.dirname': '__dirname' },
});
const { nominate } = (await import(outfile)).default;
rmSync(outfile);

const texts = new Map();

function openCommit(commit) {
  const blobs = new Map(
    list('ls-tree', '-r', '-z', commit).map((entry) => /(\w+)\t(.*)/.exec(entry).slice(1).reverse()),
  );
  function read(path) {
    const hash = blobs.get(path);
    if (hash && !texts.has(hash)) texts.set(hash, git('cat-file', 'blob', hash));
    return texts.get(hash);
  }
  return {
    read,
    listPaths: () => [...blobs.keys()],
    readEach: (paths) => paths.map((path) => [path, read(path)]),
  };
}

const commits = list(
  'rev-list',
  '--first-parent',
  '--min-parents=1',
  '--reverse',
  `--max-count=${amount}`,
  last,
);
let nominated = 0;
for (const commit of commits) {
  const changed = list('diff-tree', '-r', '-z', '--name-only', `${commit}^`, commit);
  const found = await nominate(
    { changed, before: openCommit(`${commit}^`), after: openCommit(commit) },
    { findsOldSkips: true },
  );
  if (found.length > 0) nominated++;
  for (const { cause, file, code, subject, does } of found)
    console.log(
      `${commit.slice(0, 7)} ${cause} ${file.path} (${subject}): ${does}\n    ${code.text.replace(/\s+/g, ' ').slice(0, 200)}`,
    );
}
console.log(
  `${nominated} of ${commits.length} commits, ${commits[0].slice(0, 7)}^..${commits.at(-1).slice(0, 7)}`,
);
