import { posix } from 'node:path';
import { EnvironmentError } from '../../core/errors.ts';
import { readPackageFile } from '../../os/files.ts';
import { BadChange, OutOfBounds } from '../editing/confine.ts';
import { ShownFiles } from '../editing/shown-files.ts';
import { NO_REASON, type ProviderReply, parseReply, type Relay, type Request } from '../provider.ts';
import { changesIn } from './pasted-changes.ts';

const MOST_ROUNDS = 5;
const AGAIN = 'run this again';

/** Relays the prompt, and goes on until a pasted reply applies. */
export async function exchange(relay: Relay, request: Request): Promise<ProviderReply> {
  const files = new ShownFiles(request);
  const edits = request.role === 'edit';
  const send = async (text: string, lead = ''): Promise<string> => {
    const masked = request.mask(text);
    request.onSend(masked);
    const pasted = await relay(lead + masked);
    request.signal.throwIfAborted();
    return pasted.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  };

  const forms = edits ? ['relay', 'relay-changes'] : ['relay'];
  const instructions = forms.map((name) => readPackageFile(`assets/prompts/${name}.md`));
  let text = await send(
    [filesFor(request.prompt, files), ...instructions].join('\n'),
    `${request.prompt}\n\n`,
  );

  for (let round = 1; ; round++) {
    if (/^(?:give up\.?)?$/i.test(text.trim())) return { text, gaveUp: NO_REASON };
    const reply = parseReply(text);
    if (reply.gaveUp !== undefined) return reply;
    const wanted = [...text.matchAll(/^[*`]*SHOW:[*` ]*([^*`\n]+)/gm)].map(([, path = '']) => path.trim());
    const problem = wanted.length > 0 ? 'it asks for more files' : edits ? tryApply(text, files) : undefined;
    if (problem === undefined) return reply;
    if (round === MOST_ROUNDS)
      throw new EnvironmentError(`After ${round} replies none was usable. The last: ${problem}.`, AGAIN);
    text = await send(
      wanted.length > 0
        ? formatFiles(wanted, files)
        : `None of that reply was applied: ${problem}. Send all the changes again, in the forms given.\n`,
    );
  }
}

/** Applies the reply, or says why it could not. */
function tryApply(text: string, files: ShownFiles): string | undefined {
  try {
    const changes = changesIn(text, files.list());
    if (changes.length === 0) return 'no change was found in it';
    files.apply(changes);
    return undefined;
  } catch (error) {
    if (error instanceof OutOfBounds)
      throw new EnvironmentError(`The reply was refused whole: ${error.message}.`, AGAIN);
    if (error instanceof BadChange) return error.message;
    throw error;
  }
}

const MOST_NAMES = 200;
const MOST_FILES = 12;
/** About what a chat window takes in one paste. */
const MOST_CHARACTERS = 60_000;

/** What a chat window needs in place of the repository: the names of its files, and those that matter. */
function filesFor(prompt: string, files: ShownFiles): string {
  const paths = files.list();
  const words = new Set(
    prompt.split(/[\s"'`()<>,:;]+/).flatMap((word) => pathSuffixes(word.replace(/\.$/, ''))),
  );
  const mentioned = paths.filter((path) => words.has(path) || (path.includes(' ') && prompt.includes(path)));
  // A failure names the test, and seldom the source that it tests.
  const subjects = new Set(mentioned.map(baseName));
  const namesakes = paths.filter((path) => subjects.has(baseName(path)));
  const readable = [...new Set([...mentioned, ...namesakes])].filter(
    (path) => files.read(path) !== undefined,
  );

  const more = paths.length > MOST_NAMES ? [`and ${paths.length - MOST_NAMES} more`] : [];
  const names = [...paths.slice(0, MOST_NAMES), ...more].join('\n');
  return `## The files\n\n${names}\n\n${formatFiles(readable.slice(0, MOST_FILES), files)}`;
}

function formatFiles(paths: readonly string[], files: ShownFiles): string {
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
function pathSuffixes(word: string): string[] {
  const parts = word.split('/').slice(-20);
  return parts.map((_, index) => parts.slice(index).join('/'));
}

/** `stats` for `stats.py`, `test_stats.py` and `stats.spec.ts`. */
function baseName(path: string): string {
  return posix.parse(path).name.replace(/^test[_-]|[._-](?:test|spec)$/, '');
}
