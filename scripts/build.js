import { build } from 'esbuild';

await build({
  entryPoints: ['src/cli/main.ts'],
  // Two folders deep, like src/system/assets.ts, so that both find the package's root alike.
  outfile: 'dist/cli/main.cjs',
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  mainFields: ['module', 'main'],
  // The model SDK is most of the install, and only API providers load it.
  external: ['ai', '@ai-sdk/*'],
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname' },
  minifyWhitespace: true,
  logLevel: 'warning',
});
