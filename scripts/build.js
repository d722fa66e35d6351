import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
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
  // These are larger than all the rest, and only a call to a provider loads them.
  external: ['ai', '@ai-sdk/*', 'undici', '@agentclientprotocol/sdk'],
  plugins: [leaveOutUnused],
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname' },
  logLevel: 'warning',
};

/** What src/syntax/tree-sitter.ts loads, by the package that it comes from. */
const SYNTAX = {
  'web-tree-sitter': ['web-tree-sitter.cjs', 'web-tree-sitter.wasm'],
  'tree-sitter-go': ['tree-sitter-go.wasm'],
  'tree-sitter-javascript': ['tree-sitter-javascript.wasm'],
  'tree-sitter-python': ['tree-sitter-python.wasm'],
  'tree-sitter-rust': ['tree-sitter-rust.wasm'],
  'tree-sitter-typescript': ['tree-sitter-typescript.wasm', 'tree-sitter-tsx.wasm'],
};

/** A command that starts meanwhile finds the old file or the new one, never half of either. */
function writeAtomic(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, content);
  renameSync(`${path}.${process.pid}`, path);
}

async function writeBundle(name, options) {
  const { outputFiles } = await build({ ...OPTIONS, ...options });
  writeAtomic(join(FOLDER, name), inAscii(outputFiles[0].text));
}

for (const [library, files] of Object.entries(SYNTAX)) {
  const read = (file) => readFileSync(join('node_modules', library, file));
  for (const file of files) writeAtomic(join('dist/syntax', file), read(file));
  writeAtomic(`dist/syntax/LICENSE.${library}`, read('LICENSE'));
}
// What src/ecosystems/ci/load.ts loads.
await writeBundle('ci.cjs', {
  minify: true,
  entryPoints: ['src/ecosystems/ci/reader.ts'],
  banner: {},
  footer: {},
});
await writeBundle('main.cjs', { minify: true });
// Short names start faster, and make a stack useless. So B3UBOT_DEBUG runs this one.
await writeBundle('debug.cjs', { minify: false });
