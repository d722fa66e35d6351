import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

// Two folders deep, like src/os/assets.ts, so that both find the package's root alike.
const FOLDER = 'dist/cli';

/** What libraries load for features that b3ubot does not use, at a cost of milliseconds to every start. */
const UNUSED = [
  { library: 'commander', filter: /^node:child_process$/, standIn: '' },
  { library: 'chalk', filter: /^#supports-color$/, standIn: 'export default {};' },
];

const leaveOutUnused = {
  name: 'leave-out-unused',
  setup({ onResolve, onLoad }) {
    for (const { library, filter, standIn } of UNUSED) {
      onResolve({ filter }, ({ path, importer }) =>
        importer.includes(`/node_modules/${library}/`) ? { path, namespace: library } : undefined,
      );
      onLoad({ filter, namespace: library }, () => ({ contents: standIn }));
    }
  },
};

/** esbuild leaves regular expressions as they are, and ASCII is read without being decoded. */
function inAscii(code) {
  return code.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const OPTIONS = {
  entryPoints: ['src/cli/main.ts'],
  write: false,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // CommonJS starts faster than a module does, and `import()` still defers a file's work until it is needed.
  format: 'cjs',
  mainFields: ['module', 'main'],
  // The bundle is one function, which bin/code-cache.cjs compiles and calls.
  banner: { js: '(function (require, __dirname) {' },
  footer: { js: '})' },
  // These are larger than all the rest, and only a call to a model's API loads them.
  external: ['ai', '@ai-sdk/*'],
  plugins: [leaveOutUnused],
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname' },
  logLevel: 'warning',
};

async function writeBundle(name, { minify }) {
  const { outputFiles } = await build({ ...OPTIONS, minify });
  // A command that starts meanwhile finds the old bundle or the new one, never half of either.
  const bundle = join(FOLDER, name);
  writeFileSync(`${bundle}.${process.pid}`, inAscii(outputFiles[0].text));
  renameSync(`${bundle}.${process.pid}`, bundle);
}

mkdirSync(FOLDER, { recursive: true });
await writeBundle('main.cjs', { minify: true });
// Short names start faster, and make a stack useless. So B3UBOT_DEBUG runs this one.
await writeBundle('debug.cjs', { minify: false });
