import { isMap, isScalar } from 'yaml';
import { LIMITS, requireSize } from '../limits.ts';
import { folded, toConfig } from './reader.ts';
import { CONFIG_FILE, type Config } from './schema.ts';
import { YamlSource } from './yaml.ts';

export function parseConfig(text: string): Config {
  requireSize(CONFIG_FILE, text, LIMITS.configBytes, 'shorten it; a glob can stand for many paths');
  const source = new YamlSource(CONFIG_FILE, plainYaml(text));
  requireKnownVersion(source);
  return toConfig(source);
}

/** A closing `---`, as under front matter, starts no second document. */
function plainYaml(text: string): string {
  return text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/\n---\s*$/, '\n');
}

/** Comes first, since a newer format would otherwise be refused for its unknown keys. */
function requireKnownVersion(source: YamlSource): void {
  const entries = isMap(source.root) ? source.entriesOf(source.root) : [];
  const entry = entries.find(({ key }) => folded(key) === 'version');
  const version = isScalar(entry?.value) ? Number(entry.value.value) : 1;
  if (entry && version > 1) {
    const cause = `this config is version ${version}, newer than this b3ubot, which reads version 1.`;
    throw source.refusal(entry.line, cause, 'upgrade b3ubot');
  }
}
