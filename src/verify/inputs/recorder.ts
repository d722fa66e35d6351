import { dirname, join } from 'node:path';
import type { Job, Runner, RunnerResult } from '../../ecosystems/runner.ts';
import { exists, isWithin, observingReads } from '../../os/files.ts';
import { listListeningPorts, listUnixSockets } from '../../os/sandbox/services.ts';
import { readTrace, type TraceEvent } from '../../os/trace/events.ts';
import { attribute, type Declaration, type Input, splitInput, type Usage } from './attribute.ts';
import { type Places, tidy } from './places.ts';
import { type InputState, readState } from './states.ts';

/** What one run depended on. Every input that is named has a state. */
export interface Observation {
  states: Map<string, InputState>;
  shared: Set<string>;
  /** Empty if the run cannot be taken apart. */
  parts: Map<string, Set<string>>;
  /** The files that it wrote in the workspace, and the topmost of those outside. */
  writes: string[];
  /** Whether it listened on a port or a socket, or used one. */
  usesSockets: boolean;
}

/** Why what a run read is not known. If it is `isDisturbed`, the result itself is in doubt. */
export interface Unobserved {
  unseen: string;
  isDisturbed?: boolean;
}

/** Past this many, looking at the inputs costs more than looking at the whole tree. */
const MOST_INPUTS = 50_000;
/** Name lookups and logging, which read nothing of a project. */
const SYSTEM_SERVICE = /^:(?:53|0)$|nscd|systemd|dbus|^\/dev\/log$|sss\/pipes/;

/** Runs a job with the tracer before each of its commands. */
export async function record(
  tracer: string,
  places: Places,
  runner: Runner,
  job: Job,
): Promise<{ result: RunnerResult; seen: Observation | Unobserved }> {
  const log = join(job.tmp, 'trace');
  const started = Date.now();
  const declared: Declaration[] = [];
  const ownReads: TraceEvent[] = [];
  let commands = 0;
  const traced: Job = {
    ...job,
    trace: { declare: (part, files, isRun) => void declared.push({ part, files, isRun }) },
    exec(argv, options) {
      commands++;
      // What b3ubot reads to start a command is not the check's.
      return observingReads(ignore, () => job.exec(argv, { ...options, through: [tracer, log] }));
    },
  };
  const result = await observingReads(
    (aspect, path) => ownReads.push({ kind: AS_EVENT[aspect], thread: 0, text: path }),
    () => runner.run(traced),
  );

  function* readEvents(): Generator<TraceEvent> {
    if (exists(log)) yield* readTrace(log);
    yield* ownReads;
  }
  const usage = attribute(readEvents, {
    isInTree: (path) => places.of(tidy(path)) === 'project',
    statMatters: runner.statMatters,
    declared,
  });
  const unseen =
    usage.begun < commands
      ? (usage.unseen ?? 'the trace was cut short')
      : (usage.unseen ?? findService(usage));
  if (usage.disturbed) return { result, seen: { unseen: usage.disturbed, isDisturbed: true } };
  return { result, seen: unseen ? { unseen } : toObservation(usage, places, job.root, started) };
}

const AS_EVENT = { content: 'read', kind: 'lookup', entries: 'list' } as const;

function ignore(): void {}

/** A server that was there before the run, such as a build daemon, may have read the tree on its behalf. */
function findService({ services }: Usage): string | undefined {
  const used = [...services].filter((address) => !SYSTEM_SERVICE.test(address));
  if (used.length === 0) return undefined;
  const open = new Set([...listListeningPorts().map((port) => `:${port}`), ...listUnixSockets()]);
  const address = used.find((each) => open.has(each));
  return address && `it uses the server at ${address}, whose reads cannot be seen`;
}

function toObservation(
  usage: Usage,
  places: Places,
  root: string,
  started: number,
): Observation | Unobserved {
  const written = new Set([...usage.written].map(tidy));
  const selected = new Map<Input, Input[]>();
  const rules = { ...usage, written };
  const select = (input: Input): Input[] => {
    const names =
      selected.get(input) ?? places.withRealPath(input).flatMap((each) => places.select(each, rules) ?? []);
    selected.set(input, names);
    return names;
  };
  const isProjects = (input: string): boolean => places.of(splitInput(input)[1]) === 'project';

  // What a check leaves in the tree is part of its result: the next gate may need it.
  const writes = [...written].filter((path) => isWithin(root, path) && places.of(path) === 'project');
  const shared = new Set<string>(
    [...usage.shared, ...writes.map((path): Input => `content:${path}`)].flatMap(select),
  );
  const parts = new Map<string, Set<string>>();
  for (const [part, used] of usage.parts) {
    const own = new Set<string>();
    for (const input of [...used].flatMap(select))
      (usage.areApart && isProjects(input) ? own : shared).add(input);
    if (usage.areApart) parts.set(part, own);
  }

  const inputs = new Set([...selected.values()].flat());
  if (inputs.size > MOST_INPUTS) return { unseen: `it reads more than ${MOST_INPUTS} paths` };
  const states = new Map(
    [...inputs].map((input) => {
      const settledBy = written.has(splitInput(input)[1]) ? Infinity : started;
      return [input as string, readState(input, { isDigested: isProjects(input), settledBy })];
    }),
  );
  return {
    states,
    shared,
    parts,
    writes: [
      ...writes,
      ...[...written].filter((path) => places.of(path) === 'installed' && !written.has(dirname(path))),
    ],
    usesSockets: usage.listens || [...usage.services].some((each) => !SYSTEM_SERVICE.test(each)),
  };
}
