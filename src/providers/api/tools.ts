import picomatch from 'picomatch';
import * as z from 'zod/mini';
import { clip } from '../../core/text.ts';
import { BadChange } from '../editing/confine.ts';
import type { ShownFiles } from '../editing/shown-files.ts';

const MOST_LINES = 1000;
const MOST_CHARACTERS = 30_000;
const LONGEST_LINE = 2000;
const LONGEST_MATCH = 300;

export interface ModelTool {
  description: string;
  inputSchema: z.ZodMiniType;
  /** A `BadChange` is the model's mistake, and goes back to it. */
  run(input: unknown, files: ShownFiles): string;
}

function tool<Shape extends z.core.$ZodShape>(
  description: string,
  shape: Shape,
  run: (input: z.infer<z.ZodMiniObject<Shape>>, files: ShownFiles) => string,
): ModelTool {
  const inputSchema = z.object(shape);
  return { description, inputSchema, run: (input, files) => run(inputSchema.parse(input), files) };
}

const path = z.string();
const glob = z.nullish(z.string().check(z.maxLength(200)));

export const READING_TOOLS: Record<string, ModelTool> = {
  list: tool(
    'List the files: all, or those in a folder, or those that match a glob.',
    { glob },
    (input, files) => bounded(matching(files, input.glob), () => 'Give a narrower glob.'),
  ),
  search: tool(
    'Find the lines that hold this text, in any letter case. It is not a regular expression.',
    { text: z.string().check(z.minLength(1)), glob },
    (input, files) =>
      bounded(linesWith(input.text, matching(files, input.glob), files), () => 'Narrow the search.'),
  ),
  read: tool(
    'Read a text file, from its first line or from the line given.',
    { path, from_line: z.nullish(z.number()) },
    (input, files) => {
      const text = files.read(input.path);
      if (text === undefined)
        throw new BadChange(`${input.path} is not one of the text files that you can read`);
      const first = Math.max(1, Math.floor(input.from_line ?? 1));
      return bounded(text.split('\n').slice(first - 1), (shown) => `Read on from line ${first + shown}.`);
    },
  ),
};

export const WRITING_TOOLS: Record<string, ModelTool> = {
  edit: tool(
    'Replace text in a file. `find` must be in it exactly once, white space included.',
    { path, find: z.string(), replace: z.string() },
    (edit, files) => {
      files.apply([edit]);
      return `Edited ${edit.path}.`;
    },
  ),
  write: tool(
    'Create a file, or replace all of it. A null content deletes it.',
    { path, content: z.nullable(z.string()) },
    (file, files) => {
      files.apply([file]);
      return `${file.content === null ? 'Deleted' : 'Wrote'} ${file.path}.`;
    },
  ),
  give_up: tool(
    'Stop without a change, and tell a person why the task cannot be done honestly.',
    { reason: z.string() },
    ({ reason }) => reason,
  ),
};

function matching(files: ShownFiles, given: string | null | undefined): string[] {
  const pattern = given?.replace(/^\.(?:\/|$)|\/$/g, '');
  if (!pattern) return files.list();
  const matches = picomatch([pattern, `${pattern}/**`, `**/${pattern}`], { dot: true });
  return files.list().filter((name) => name === pattern || matches(name));
}

function* linesWith(text: string, paths: readonly string[], files: ShownFiles): Generator<string> {
  const wanted = text.toLowerCase();
  for (const name of paths) {
    for (const [index, line] of (files.read(name) ?? '').split('\n').entries()) {
      if (line.toLowerCase().includes(wanted)) yield `${name}:${index + 1}: ${clip(line, LONGEST_MATCH)}`;
    }
  }
}

function bounded(lines: Iterable<string>, howToGoOn: (shown: number) => string): string {
  const shown: string[] = [];
  let room = MOST_CHARACTERS;
  for (const line of lines) {
    const clipped = clip(line, LONGEST_LINE);
    room -= clipped.length + 1;
    if (room < 0 || shown.length === MOST_LINES) {
      return [...shown, `[There is more. ${howToGoOn(shown.length)}]`].join('\n');
    }
    shown.push(clipped);
  }
  return shown.join('\n') || '[Nothing.]';
}
