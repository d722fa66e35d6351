import type { Folder } from '../adapter.ts';
import { parseManifest } from './manifest.ts';

const CONFIGS = {
  jest: { file: /^jest\.config\.(?:[cm]?[jt]s|json)$/, key: 'jest' },
  vitest: { file: /^(?:vitest\.(?:config|workspace)|vite\.config)\.(?:[cm]?[jt]s|json)$/ },
  mocha: { file: /^\.mocharc\.\w+$/, key: 'mocha' },
  eslint: { file: /^(?:eslint\.config\.[cm]?[jt]s|\.eslintrc(?:\.\w+)?)$/, key: 'eslintConfig' },
  biome: { file: /^biome\.jsonc?$/ },
  tsc: { file: /^tsconfig\.json$/ },
};
type Configurable = keyof typeof CONFIGS;

/** The text of a tool's settings in this folder, or `undefined` if it has none. */
export function settingsOf(folder: Folder, tool: Configurable): string | undefined {
  const { file, key }: { file: RegExp; key?: string } = CONFIGS[tool];
  const texts = folder.paths
    .filter((path) => file.test(path))
    .flatMap((path) => {
      const text = folder.read(path) ?? '';
      return path.startsWith('vite.') && !/\btest\s*:/.test(text) ? [] : [text];
    });
  const inManifest = key && parseManifest(folder.read('package.json'))[key];
  if (inManifest) texts.push(JSON.stringify(inManifest));
  return texts.length > 0 ? texts.join('\n') : undefined;
}
