import { posix } from 'node:path';
import type { Folder } from '../runner.ts';
import type { Role, TaskCall } from './command.ts';

/** Tells what a project's own script is for, from its names, and whether it is safe to start, from its text. */

const PUBLISHING =
  /^(?:pre|post)?(?:publish|deploy|release|upload|push|ship|notify|announce|promote|bump|canary)(?:only)?$/;
const PURPOSES: readonly [Role, RegExp][] = [
  ['unknown', /^(?:bench|benchmarks?|perf|fuzz|serve|server|start|dev|watch|migrate|seed|clean)$/],
  ['installs', /^(?:(?:pre|post)?install|setup|bootstrap|download|fetch)$/],
  ['rewrites', /^(?:fix|write|update)$/],
  ['test', /^(?:tests?|specs?|runtests|unit|e2e|smoke|integration)$/],
  ['types', /^(?:typecheck|typing)$/],
  ['lint', /^(?:check\w*|lint\w*|verify|validate|forbid)$/],
  ['build', /^(?:(?:pre|post)?build|compile|bundle|dist)$/],
  ['rewrites', /^(?:gen|generate|codegen|regen\w*|format|fmt|sync)$/],
];

/** Signs that code reaches beyond its own folder. A false alarm only keeps a step from running. */
const ALARMS: readonly [Role, RegExp][] = [
  [
    'publishes',
    /\b(?:npm|pnpm|yarn|cargo|twine|git|docker|gem|gh|poetry|uv|changeset)['"`,\s[\]]+(?:publish|upload|push|commit|release)\b|\b(?:deploy|gh-pages|semantic-release|octokit|boto3|aws-sdk|scp|rsync|kubectl)\b/i,
  ],
  [
    'installs',
    /\b(?:npm|pnpm|yarn|bun|pip3?|uv|apt(?:-get)?|brew|gem|cargo|go)['"`,\s[\]]+(?:install|ci|add|i|sync|get)['"`\s]|\bsudo\b/,
  ],
  [
    'network',
    /\bfetch\(|\bhttps?\.(?:request|get|Get|Post)\(|\b(?:ls-remote|urlopen|urlretrieve|axios|curl|wget)\b|\b(?:requests|httpx)\.(?:get|post|put)\(|Net::HTTP/,
  ],
  [
    'unknown',
    /\b(?:homedir|expanduser|Path\.home|UserHomeDir)\b|['"`](?:~\/|\/(?:tmp|home|root|usr\/local|etc|var|opt|srv|private|Users)\/)/,
  ],
];
const COMMENT = /^\s*(?:\/\/|#|\/?\*).*/gm;
const RELATIVE_IMPORT =
  /(?:from|import|require(?:_relative)?)\s*\(?\s*['"](\.[^'"\n]+)['"]|^\s*(?:from|import) +\.?([\w.]+)/gm;
const QUOTED = /['"`]([^'"`\n]{2,200})['"`]/g;
const STARTS_PROGRAMS =
  /child_process|subprocess|os\.system|os\/exec|execa|\bzx\b|shelljs|Bun\.(?:spawn|\$)|Deno\.CiCommand|\bsystem\(/;
const ENDINGS = ['', '.js', '.mjs', '.cjs', '.ts', '.py', '.rb', '/index.js', '/index.ts'];
const MOST_FILES = 40;

function splitName(name: string): string[] {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

/** `test:release` and `build-release` say how something is tested or built. `build-and-deploy` does both. */
export function findPurpose(name: string): Role | undefined {
  const words = splitName(name);
  const purpose = PURPOSES.find(([, pattern]) => words.some((word) => pattern.test(word)))?.[0];
  const publishing = words.filter((word) => PUBLISHING.test(word));
  const isMode =
    purpose !== undefined &&
    publishing.join() === 'release' &&
    words[0] !== 'release' &&
    !words.includes('and');
  return publishing.length > 0 && !isMode ? 'publishes' : purpose;
}

/** The role of code that is started by `name`, inside these tasks. The nearest name that tells decides. */
export function findRole(name: string, tasks: readonly TaskCall[]): Role {
  const names = [name, ...tasks.map((task) => task.name).reverse()];
  const own = findPurpose(name);
  // What follows a task, and does not say what it is, is as likely to ship the result as to finish it.
  if (!own && tasks.some((task) => task.isPackageScript && task.name.startsWith('post'))) return 'unknown';
  return names.map(findPurpose).find(Boolean) ?? 'script';
}

export interface CodeScan {
  alarm?: Role;
  /** The command lines that the code may start. */
  commands: string[];
}

/** Reads code, and the files beside it that it loads. The product's own source, which a test loads, is left out. */
export function inspectCode(tree: Folder, text: string, folder: string): CodeScan {
  const sources = new Map([[text, folder]]);
  const commands: string[] = [];
  for (const [source, home] of sources) {
    const code = source.replace(COMMENT, '');
    const alarm = ALARMS.find(([, sign]) => sign.test(code))?.[0];
    if (alarm || sources.size > MOST_FILES) return { alarm: alarm ?? 'unknown', commands };
    if (STARTS_PROGRAMS.test(code)) commands.push(...listCommandLines(code));
    for (const [, relative, module] of code.matchAll(RELATIVE_IMPORT)) {
      const stem = posix.join(home, relative ?? module?.replaceAll('.', '/') ?? '');
      const path = ENDINGS.map((ending) => stem + ending).find((each) => tree.paths.includes(each));
      if (path && !/(?:^|\/)(?:src|lib)\//.test(path))
        sources.set(tree.read(path) ?? '', posix.dirname(path));
    }
  }
  return { commands };
}

/** Each string, and each run of strings on one line, as in `spawn('npm', ['run', 'x'])`. */
function listCommandLines(code: string): string[] {
  return code.split('\n').flatMap((line) => {
    const strings = [...line.matchAll(QUOTED)].map(([, text = '']) => text);
    return strings.slice(0, 20).flatMap((text, at) => [text, strings.slice(at).join(' ')]);
  });
}
