import { join } from 'node:path';
import { expect } from 'vitest';
import { PACKAGE_ROOT } from './folders.ts';

/** What differs from one run to the next. */
const VARYING = [
  [/sandbox-exec/g, 'bubblewrap'],
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::[\d.]+)?Z?/g, '<time>'],
  [/\d{8}T\d{9}Z-\w{6}/g, '<run>'],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/g, '<uuid>'],
  [/\b(?:[\da-f]{64}|[\da-f]{40}|[\da-f]{24}|[\da-f]{12}|[\da-f]{7})\b/g, '<hash>'],
  [/\b\d+(?:\.\d+)? ?m?s\b/g, '<duration>'],
  [/(duration_ms"?:? ?|time=")[\d.]+/g, '$1<duration>'],
  [/\(usable here: [^)]*\)|Usable here: [\w, ]*\./g, ''],
];

/** Records all that each command of a project prints, with its exit code, to compare with a saved file. */
export function transcribe(repo) {
  const entries = [];
  // No coding agent of the machine's is to be found, and so named.
  repo.env.HOME = repo.outside;
  async function run(words, options = {}) {
    const { code, stdout, stderr } = await repo.run(words, options);
    const errors = stderr.replace(/^(?=.)/gm, '2> ');
    const typed = Array.isArray(words) ? words.join(' ') : words;
    entries.push([`$ b3ubot ${typed}`, errors, stdout, `[exit ${code}]`].filter(Boolean).join('\n'));
  }
  return {
    run,
    async runAll(...commands) {
      for (const words of commands) await run(words);
    },
    async expectSaved(name) {
      const text = entries
        .join('\n\n')
        .replaceAll(repo.root, '<project>')
        .replaceAll(repo.outside, '<outside>')
        .replaceAll(PACKAGE_ROOT, '<package>');
      const steady = VARYING.reduce((rest, [pattern, mark]) => rest.replace(pattern, mark), text);
      await expect(`${steady}\n`).toMatchFileSnapshot(
        join(PACKAGE_ROOT, 'tests/cli/transcripts', `${name}.txt`),
      );
    },
  };
}
