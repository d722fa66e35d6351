import type { YAMLError } from 'yaml';
import { oneLine } from './source-text.ts';
import { clip } from './text.ts';

/** The cause of a syntax error on `line`, in the terms of what was typed. */
export function explainYamlError({ code, message }: YAMLError, line: string): [cause: string, next: string] {
  if (code === 'TAB_AS_INDENT' || /^ *\t/.test(line)) {
    return ['YAML does not allow a tab as an indent.', 'indent with spaces'];
  }
  if (code === 'MULTIPLE_DOCS') {
    return ['a second YAML document starts here, and only one is read.', 'remove the `---` line'];
  }
  if (/^\s*(?:```|~~~)/.test(line)) return ['a Markdown code fence is not YAML.', 'remove the fence lines'];
  if (/[^\S \t\n]/.test(line)) {
    return ['YAML does not take a no-break or wide space for a space.', 'retype the spaces on that line'];
  }
  if (/^\s*\w+(?::\S|：| ?=)/.test(line)) {
    return ['a key must be followed by a colon and a space.', 'write it as `key: value`'];
  }
  return [
    `not valid YAML: ${clip(oneLine(message), 100)}.`,
    'check the indent and the brackets there, and quote a value that holds `: `, `#`, `*` or `!`',
  ];
}
