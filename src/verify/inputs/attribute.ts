import { dirname, resolve } from 'node:path';
import type { Aspect } from '../../os/files.ts';
import type { TraceEvent } from '../../os/trace/events.ts';

/** One thing that a run depends on. */
export type Input = `${Aspect}:${string}`;

/** Who used which paths in one run. A part is a test file or a package that its runner keeps apart. */
export interface Usage {
  shared: Set<Input>;
  parts: Map<string, Set<Input>>;
  /** The paths that were opened, and not only asked about. */
  opened: Set<string>;
  written: Set<string>;
  /** Where each link that the run made leads. */
  links: Map<string, string>;
  /** The ports and sockets that it connected to. */
  services: Set<string>;
  /** Whether it took a port or a socket by name. */
  listens: boolean;
  /** How many commands were traced from their start. */
  begun: number;
  /** Whether each part did without the others. */
  areApart: boolean;
  unseen?: string;
  disturbed?: string;
}

export interface Rules {
  /** Whether a path is the project's, where a part could leave something for another. */
  isInTree(path: string): boolean;
  /** See `Runner.statMatters`. */
  statMatters?: RegExp;
  declared: readonly Declaration[];
}

/** What a build tool says that a part is made from. */
export interface Declaration {
  part: string;
  files: readonly string[];
  isRun: boolean;
}

/**
 * A process speaks to the trace by looking up `/b3ubot-trace/VERB/ARGUMENTS`, which is not there:
 *
 * - `runner`: it is the test runner. With two runners the parts are not told apart.
 * - `own PART`: what it and its children read from now on is that part's.
 * - `use PART PATH`: the part depends on the file. With no part, all do.
 * - `load PATH`: its next read of the file is for the parts that `use` it, or else for all.
 * - `peek PATH`: its next read of the file bears on no result.
 * - `skim PATTERN`: its stats tell only what a path is, unless the path matches. `read` ends that.
 * - `whole`: the parts depend on each other.
 */
const MARKER = '/b3ubot-trace/';

interface Process {
  part?: string;
  isRunner: boolean;
  statMatters?: RegExp;
  /** How many reads of each path have been announced. */
  announced: Map<string, number>;
}

export function attribute(read: () => Iterable<TraceEvent>, rules: Rules): Usage {
  const attribution = new Attribution(rules);
  // A child's first events may be logged before its birth is.
  for (const event of read()) attribution.noteBirth(event);
  for (const event of read()) attribution.add(event);
  return attribution.finish();
}

class Attribution {
  readonly #rules: Rules;
  readonly #births = new Map<number, TraceEvent>();
  readonly #processes = new Map<number, Process>();
  readonly #loaded = new Set<string>();
  /** The part that wrote each file of the tree; the runner itself counts as the part ''. */
  readonly #writers = new Map<string, string>();
  readonly #lastWritten = new Map<number, string>();
  #runners = 0;
  readonly #usage: Usage = {
    shared: new Set(),
    parts: new Map(),
    opened: new Set(),
    written: new Set(),
    links: new Map(),
    services: new Set(),
    listens: false,
    begun: 0,
    areApart: true,
  };

  constructor(rules: Rules) {
    this.#rules = rules;
  }

  noteBirth(event: TraceEvent): void {
    if (event.kind !== 'fork' && event.kind !== 'thread') return;
    const child = Number(event.text);
    if (child === event.thread) return;
    if (this.#births.has(child)) this.#usage.unseen = 'it starts so many processes that their ids repeat';
    else this.#births.set(child, event);
  }

  add({ kind, thread, text }: TraceEvent): void {
    const usage = this.#usage;
    const process = this.#processOf(thread);
    if (text.startsWith(MARKER)) this.#obey(process, text.slice(MARKER.length));
    else if (kind === 'begin') usage.begun++;
    else if (kind === 'fork' || kind === 'thread') this.#processOf(Number(text));
    else if (kind === 'read') this.#read(process, text);
    else if (kind === 'stat')
      this.#depend(process, process.statMatters?.test(text) === false ? 'kind' : 'content', text);
    else if (kind === 'lookup') this.#depend(process, 'kind', text);
    else if (kind === 'list') this.#depend(process, 'entries', text);
    else if (kind === 'write') this.#write(process, thread, text);
    else if (kind === 'link') this.#link(this.#lastWritten.get(thread) ?? '/', text);
    else if (kind === 'connect') usage.services.add(text);
    else if (kind === 'bind') usage.listens ||= text !== ':0';
    else usage[kind] ??= text;
  }

  finish(): Usage {
    const usage = this.#usage;
    const used = new Set([...usage.parts.values()].flatMap((inputs) => [...inputs]));
    for (const path of this.#loaded) if (!used.has(`content:${path}`)) usage.shared.add(`content:${path}`);
    for (const { part, files, isRun } of this.#rules.declared)
      for (const path of files) {
        usage.shared.delete(`content:${path}`);
        if (isRun) this.#inputsOf(part).add(`content:${path}`);
      }
    return { ...usage, areApart: usage.areApart && this.#runners <= 1 };
  }

  #processOf(thread: number): Process {
    const known = this.#processes.get(thread);
    if (known) return known;
    const birth = this.#births.get(thread);
    // Ids that repeat can make a circle.
    this.#births.delete(thread);
    const parent = birth && this.#processOf(birth.thread);
    const process: Process =
      parent && birth.kind === 'thread'
        ? parent
        : {
            part: parent?.part,
            isRunner: parent?.isRunner ?? false,
            statMatters: parent?.part === undefined ? this.#rules.statMatters : undefined,
            announced: new Map(),
          };
    this.#processes.set(thread, process);
    return process;
  }

  #obey(process: Process, marker: string): void {
    const [, verb, rest = ''] = /^(\w+)\/?(.*)/s.exec(marker) ?? [];
    const [first = '', second = ''] = rest.split('\x1f');
    if (verb === 'runner') {
      process.isRunner = true;
      this.#runners++;
    } else if (verb === 'own') {
      Object.assign(process, { part: first, statMatters: undefined });
      this.#inputsOf(first);
    } else if (verb === 'use') this.#inputsOf(first || undefined).add(`content:${second}`);
    else if (verb === 'load' || verb === 'peek') {
      process.announced.set(first, (process.announced.get(first) ?? 0) + 1);
      if (verb === 'load') this.#loaded.add(first);
    } else if (verb === 'skim') process.statMatters = new RegExp(first || '^$');
    else if (verb === 'read') process.statMatters = undefined;
    else this.#usage.areApart = false;
  }

  #read(process: Process, path: string): void {
    const writer = this.#writers.get(path);
    if (writer !== undefined && writer !== ownerOf(process)) this.#usage.areApart = false;
    this.#usage.opened.add(path);
    const announced = process.announced.get(path) ?? 0;
    if (announced > 0) process.announced.set(path, announced - 1);
    this.#depend(process, announced > 0 ? 'kind' : 'content', path);
  }

  #write(process: Process, thread: number, path: string): void {
    const owner = ownerOf(process);
    if (owner !== undefined && this.#rules.isInTree(path)) this.#writers.set(path, owner);
    this.#usage.written.add(path);
    this.#lastWritten.set(thread, path);
  }

  #link(path: string, target: string): void {
    this.#usage.links.set(path, resolve(dirname(path), target));
  }

  #depend({ part }: Process, aspect: Aspect, path: string): void {
    this.#inputsOf(part).add(`${aspect}:${path}`);
  }

  #inputsOf(part: string | undefined): Set<Input> {
    if (part === undefined) return this.#usage.shared;
    const inputs = this.#usage.parts.get(part) ?? new Set();
    this.#usage.parts.set(part, inputs);
    return inputs;
  }
}

function ownerOf({ part, isRunner }: Process): string | undefined {
  return part ?? (isRunner ? '' : undefined);
}

export function splitInput(input: string): [Aspect, string] {
  const colon = input.indexOf(':');
  return [input.slice(0, colon) as Aspect, input.slice(colon + 1)];
}
