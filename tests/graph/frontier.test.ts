import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runFrontier } from '../../src/graph/frontier.ts';
import { SEEDED } from '../support/formats.ts';

function graphOf(ids, pairs) {
  const nodes = ids.map((id) => ({ id: String(id), kind: 'work', status: 'pending' }));
  const edges = pairs.map(([from, to]) => ({ from: String(from), to: String(to), type: 'precedes' }));
  return { schema: 1, kind: 'verification', unit: 'U1', version: 1, nodes, edges };
}

/** Edges lead from a lower number to a higher one, and the nodes stand in any order. */
const acyclic = fc.integer({ min: 1, max: 9 }).chain((size) => {
  const ids = Array.from({ length: size }, (_, id) => id);
  const pairs = ids.flatMap((to) => ids.slice(0, to).map((from) => [from, to]));
  return fc
    .tuple(fc.shuffledSubarray(ids, { minLength: size }), fc.subarray(pairs))
    .map(([order, chosen]) => graphOf(order, chosen));
});

/** What the handlers do, call by call, and how many turns each takes. After the last, all succeed. */
const fates = fc.array(
  fc.record({ ends: fc.constantFrom('done', 'done', 'halt', 'throw'), turns: fc.nat(6) }),
);

/** One run from `start`, checked as it goes. Gives every graph that was saved. */
async function checkedRun(start, jobs, script) {
  const saves = [];
  const started = [];
  const stops = [];
  let running = 0;
  let isStopSaved = false;
  const statusOf = (id) => (saves.at(-1) ?? start).nodes.find((node) => node.id === id).status;
  const breaches = [];

  async function work({ id }) {
    const waitsFor = start.edges.filter(({ from, to }) => to === id && statusOf(from) !== 'done');
    if (waitsFor.length > 0) breaches.push(`${id} started early`);
    if (statusOf(id) !== 'running') breaches.push(`${id} started unsaved`);
    if (isStopSaved) breaches.push(`${id} started after a stop`);
    if (++running > jobs) breaches.push('too many ran at once');
    started.push(id);
    const { ends, turns } = script.shift() ?? { ends: 'done', turns: 0 };
    for (let turn = 0; turn < turns; turn++) await null;
    running--;
    if (ends !== 'done') stops.push({ id, ends });
    if (ends === 'throw') throw new Error(id);
    return ends === 'halt' ? { halt: id } : {};
  }
  function save(dag) {
    saves.push(dag);
    isStopSaved ||= stops.some(({ id }) => statusOf(id) !== 'running');
  }

  const ending = await runFrontier(start, { handlers: { work }, save, now: () => 'now', jobs }).catch(
    (e) => e,
  );

  const thrown = stops.find(({ ends }) => ends === 'throw');
  expect(breaches).toEqual([]);
  expect(running).toBe(0);
  expect(ending).toEqual(thrown ? new Error(thrown.id) : stops[0]?.id);
  expect(saves).toHaveLength(2 * started.length);
  for (const { id, status } of start.nodes) {
    const runs = started.filter((each) => each === id).length;
    const stop = stops.find((each) => each.id === id)?.ends;
    expect(runs).toBeLessThanOrEqual(status === 'done' ? 0 : 1);
    if (runs > 0 || stops.length === 0)
      expect(statusOf(id)).toBe({ halt: 'halted', throw: 'failed' }[stop] ?? 'done');
  }
  return saves;
}

const isDone = ({ nodes }) => nodes.every(({ status }) => status === 'done');
const jobCounts = fc.integer({ min: 1, max: 4 });

test('with random halts and errors, running again finishes a graph, in order and with no node done twice', async () => {
  const property = fc.asyncProperty(acyclic, jobCounts, fates, async (graph, jobs, planned) => {
    const script = [...planned];
    let dag = graph;
    for (let runs = 0; !isDone(dag); runs++) {
      expect(runs).toBeLessThanOrEqual(planned.length);
      dag = (await checkedRun(dag, jobs, script)).at(-1);
    }
  });
  await fc.assert(property, { ...SEEDED, numRuns: 200 });
});

test('a run resumes from any graph that it saved', async () => {
  const property = fc.asyncProperty(
    acyclic,
    jobCounts,
    fates,
    fc.nat(),
    async (graph, jobs, planned, pick) => {
      const saves = await checkedRun(graph, jobs, [...planned]);
      const crashedAt = saves[pick % saves.length];
      expect(isDone((await checkedRun(crashedAt, jobs, [])).at(-1) ?? crashedAt)).toBe(true);
    },
  );
  await fc.assert(property, { ...SEEDED, numRuns: 200 });
});

test('a cycle is an error, and a node whose start cannot be saved does not run', async () => {
  const ran = [];
  const work = ({ id }) => ({ detail: String(ran.push(id)) });
  const engine = { handlers: { work }, save: () => undefined, now: () => 'now' };
  const cycle = graphOf(
    [1, 2],
    [
      [1, 2],
      [2, 1],
    ],
  );
  await expect(runFrontier(cycle, engine)).rejects.toThrow('cycle');

  function save() {
    throw new Error('the disk is full');
  }
  await expect(runFrontier(graphOf([1], []), { ...engine, save })).rejects.toThrow('the disk is full');
  expect(ran).toEqual([]);
});
