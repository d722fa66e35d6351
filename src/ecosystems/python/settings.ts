import type { SettingsTable } from '../parse.ts';
import { isTable, parseToml, valueAt } from '../parse.ts';
import type { Folder } from '../runner.ts';

type Sections = Record<string, Record<string, string>>;

/** As configparser reads it: a value goes on over the lines that are indented. */
export function parseIni(text = ''): Sections {
  const plain = text.trimStart().replace(/\r|^[ \t]*[#;].*/gm, '');
  const sections = plain.split(/^(?=\[)/m).map((section) => {
    const entries = [...section.matchAll(/^([\w.-]+)[ \t]*[=:](.*(?:\n+[ \t].*)*)/gm)];
    return [
      /^\[(.*?)\]/.exec(section)?.[1],
      Object.fromEntries(entries.map(([, key, value = '']) => [key, value.trim()])),
    ];
  });
  return Object.fromEntries(sections);
}

/** A tool's settings, from the first of these files that has a section for it. */
export function findSection(
  read: Folder['read'],
  files: readonly string[],
  tool: string,
): SettingsTable | undefined {
  for (const file of files) {
    const text = read(file);
    if (!text?.includes(tool)) continue;
    const all = file.endsWith('.toml') ? parseToml(text) : parseIni(text);
    const section = [valueAt(all, ['tool', tool]), all[`tool:${tool}`], all[tool]].find(isTable);
    if (section) return section;
  }
  return undefined;
}
