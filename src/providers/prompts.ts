import { readPackageFile } from '../os/files.ts';

/** A prompt from `assets/prompts`, with each `{{name}}` filled in once, so that a value is never read as one. */
export function prompt(name: string, values: Readonly<Record<string, string>> = {}): string {
  return readPackageFile(`assets/prompts/${name}.md`)
    .replace(/\{\{(\w+)\}\}/g, (_, key: string) => values[key] ?? '')
    .trim();
}

/** Marks text as data, in a fence that nothing inside it can close. */
export function asData(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}data\n${text.trimEnd()}\n${fence}`;
}
