import type { Dag, DagNode } from '../core/dag.ts';
import { errorMessage } from '../core/errors.ts';
import { firstLine } from '../core/text.ts';

export interface NodeResult<Halt> extends Pick<DagNode, 'verdict' | 'exit_code' | 'detail'> {
  /** Why nothing more may start. */
  halt?: Halt;
}

export type Handler<Halt> = (node: DagNode) => NodeResult<Halt> | Promise<NodeResult<Halt>>;

export interface Engine<Halt> {
  /** By node kind. */
  handlers: Readonly<Record<string, Handler<Halt>>>;
  /** Called after every change of a node's status. */
  save(dag: Dag): void;
  now(): string;
  jobs?: number;
}

/** The nodes that are not done, and that wait for no other. */
export function readyNodes({ nodes, edges }: Dag): DagNode[] {
  const done = new Set(nodes.flatMap((node) => (node.status === 'done' ? node.id : [])));
  const waiting = new Set(edges.flatMap((edge) => (done.has(edge.from) ? [] : edge.to)));
  return nodes.filter(({ id }) => !done.has(id) && !waiting.has(id));
}

/** Runs what is ready until all is done or a node halts, and gives that halt. To resume is to call it again. */
export async function runFrontier<Halt>(start: Dag, engine: Engine<Halt>): Promise<Halt | undefined> {
  let dag = start;
  const running = new Map<string, Promise<void>>();
  const halts: Halt[] = [];
  const errors: unknown[] = [];

  function set(changed: DagNode): void {
    dag = { ...dag, nodes: dag.nodes.map((node) => (node.id === changed.id ? changed : node)) };
    engine.save(dag);
  }

  async function run({ id, kind, tier, check, repair_attempt }: DagNode): Promise<void> {
    const node: DagNode = {
      id,
      kind,
      tier,
      check,
      repair_attempt,
      status: 'running',
      started_at: engine.now(),
    };
    set(node);
    try {
      const handler = engine.handlers[kind];
      if (!handler) throw new Error(`there is no handler for a node of kind ${kind}`);
      const { halt, ...facts } = await handler(node);
      if (halt !== undefined) halts.push(halt);
      set({ ...node, ...facts, status: halt === undefined ? 'done' : 'halted', finished_at: engine.now() });
    } catch (error) {
      errors.push(error);
      set({ ...node, status: 'failed', detail: firstLine(errorMessage(error)), finished_at: engine.now() });
    }
  }

  for (;;) {
    const ready =
      halts.length + errors.length > 0 ? [] : readyNodes(dag).filter(({ id }) => !running.has(id));
    for (const node of ready.slice(0, (engine.jobs ?? 1) - running.size)) {
      const work = run(node).catch((error: unknown) => void errors.push(error));
      running.set(
        node.id,
        work.finally(() => running.delete(node.id)),
      );
    }
    if (running.size === 0) break;
    await Promise.race(running.values());
  }

  if (errors.length > 0) throw errors[0];
  if (halts.length === 0 && dag.nodes.some((node) => node.status !== 'done')) {
    throw new Error(`the ${dag.kind} graph has a cycle`);
  }
  return halts[0];
}
