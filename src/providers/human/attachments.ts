import { posix } from 'node:path';
import type { ShownFiles } from '../editing/shown-files.ts';

const MOST_NAMES = 200;
const MOST_FILES = 12;
/** About what a chat window takes in one paste. */
const MOST_CHARACTERS = 60_000;

/** What a chat window needs in place of the repository: the names of its files, and those that matter. */
export function filesFor(prompt: string, files: ShownFiles): string {
  const paths = files.list();
  const words = new Set(prompt.split(/[\s"'`()<>,:;]+/).flatMap((word) => endsOf(word.replace(/\.$/, ''))));
  const mentioned = paths.filter((path) => words.has(path) || (path.includes(' ') && prompt.includes(path)));
  // A failure names the test, and seldom the source that it tests.
  const subjects = new Set(mentioned.map(subjectOf));
  const namesakes = paths.filter((path) => subjects.has(subjectOf(path)));
  const readable = [...new Set([...mentioned, ...namesakes])].filter(
    (path) => files.read(path) !== undefined,
  );

  const more = paths.length > MOST_NAMES ? [`and ${paths.length - MOST_NAMES} more`] : [];
  const names = [...paths.slice(0, MOST_NAMES), ...more].join('\n');
  return `## The files\n\n${names}\n\n${contentsOf(readable.slice(0, MOST_FILES), files)}`;
}

export function contentsOf(paths: readonly string[], files: ShownFiles): string {
  let room = MOST_CHARACTERS;
  const sections = paths.map((path) => {
    const text = files.read(path);
    if (text === undefined) return `${path} is not a text file that can be shown.\n`;
    if (text.length > room) return `${path} does not fit in this message.\n`;
    room -= text.length;
    let fence = '```';
    while (text.includes(fence)) fence += '`';
    return `FILE: ${path}\n${fence}\n${text.replace(/\n$/, '')}\n${fence}\n`;
  });
  return sections.join('\n');
}

/** `a/b/c`, `b/c` and `c`, as a stack trace gives a path from anywhere. */
function endsOf(word: string): string[] {
  const parts = word.split('/').slice(-20);
  return parts.map((_, index) => parts.slice(index).join('/'));
}

/** `stats` for `stats.py`, `test_stats.py` and `stats.spec.ts`. */
function subjectOf(path: string): string {
  return posix.parse(path).name.replace(/^test[_-]|[._-](?:test|spec)$/, '');
}
