import { existsSync } from 'node:fs';
import { homedir } from 'node:os';

/** `~/x`, `$HOME/x`, `/x`, or the path of a URL with no host, as in `file:///x` and `sqlite:////x`. */
const PATH_START = /(?!(?<=<)\/[\w:-]+>)(?<![\w./~*})\]])(?:(~|\$HOME|\$\{HOME\})|\/{2,3})?(?=\/[^\s/*])/g;
const PATH_END = /[\s"'`\\:;,?#&|<>()[\]{}]|$/g;
const LONGEST_PATH = 1024;

/**
 * Replaces the paths that a text names. `move` is given the longest start of each that exists and the text
 * after it, and answers with the new start or with nothing.
 */
export function replacePaths(text: string, move: (path: string, rest: string) => string | undefined): string {
  let [result, done] = ['', 0];
  for (const { index, 0: opening, 1: home } of text.matchAll(PATH_START)) {
    if (index < done) continue;
    const start = index + opening.length;
    const [line = ''] = text.slice(start, start + LONGEST_PATH).split('\n', 1);
    const found = findPath(home ? homedir() : '', line);
    const moved = found && move(found.path, line.slice(found.length));
    if (!moved) continue;
    result += text.slice(done, home ? index : start) + (found.isEncoded ? encodeURI(moved) : moved);
    done = start + found.length;
  }
  return result + text.slice(done);
}

interface Found {
  path: string;
  /** How much of the line it takes up. */
  length: number;
  isEncoded: boolean;
}

/** A name may hold spaces and punctuation, so only the disk can tell where a path ends. */
function findPath(folder: string, line: string): Found | undefined {
  let found: Found | undefined;
  for (let start = 0; line[start] === '/'; start = found.length) {
    const [name = ''] = line.slice(start + 1).split('/', 1);
    const ends = [...name.matchAll(PATH_END)].slice(0, 6).map(({ index }) => start + 1 + index);
    const longer = ends.reverse().flatMap((length): Found[] => {
      const written = line.slice(0, length);
      const path = [written, decoded(written)].find((form) => existsSync(folder + form));
      if (path === undefined) return [];
      return [{ path: folder + path, length, isEncoded: path !== written }];
    })[0];
    if (!longer) break;
    found = longer;
  }
  return found;
}

function decoded(path: string): string {
  try {
    return decodeURI(path);
  } catch {
    return path;
  }
}
