import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { writeFiles } from '../support/folders.ts';
import { project } from '../support/project.ts';
import { WRONG_ANSWER_PROJECT } from '../support/samples.ts';

const MB = 1024 * 1024;
const STEP = 'steps/step.1.txt';
const GATE = 'checks: { gate: { tier: T2, run: [./gate.sh] } }\n';
const lines = (amount, line) => Array.from({ length: amount }, (_, index) => `${line(index + 1)}\n`).join('');
const gates = (amount) => `## Gates\n${lines(amount, (n) => `G${n} ${'It holds. '.repeat(8)}[T2:gate.sh]`)}`;
const checks = (amount) =>
  `checks:\n${lines(amount, (n) => `  c${n}: { tier: T2, run: [./gate.sh, "${n}"] }`)}`;
const ledger = (rows) =>
  `| Unit | Goal | State |\n|-|-|-|\n${lines(rows, (n) => `| U${n} | a goal | CLOSED |`)}`;
const config = (text) => ({ files: { 'b3ubot.yaml': text }, words: 'gates' });
const sparse = (path, bytes) => `dd if=/dev/zero of=${path} bs=1 count=1 seek=${bytes}`;

/** The CPU time and peak memory of b3ubot's own process, which other load on the machine hardly changes. */
async function measure({ files = {}, agent, words, input }) {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...files });
  if (agent) repo.agent(agent, { checks: { gate: { tier: 'T2', run: ['./gate.sh'] } } });
  const usage = join(repo.outside, 'usage');
  const meter = `process.on('exit', () => require('fs').writeFileSync('${usage}', JSON.stringify(process.resourceUsage())))`;
  writeFiles(repo.outside, { 'meter.cjs': meter });
  const { output } = await repo.run(words, {
    input,
    env: { NODE_OPTIONS: `--require ${repo.outside}/meter.cjs` },
  });
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usage, 'utf8'));
  return { output, ms: Math.round((userCPUTime + systemCPUTime) / 1000), mb: Math.round(maxRSS / 1024) };
}

const REFUSED = {
  'a step file': { files: { [STEP]: ' '.repeat(10 * LIMITS.stepFileBytes) }, words: `gates ${STEP}` },
  gates: {
    files: { [STEP]: `## Gates\n${lines(50_000, (n) => `G${n} [T1:jest]`)}` },
    words: `gates ${STEP}`,
  },
  'a config': config('#'.repeat(10 * MB)),
  aliases: config(`env: [&a A${', *a'.repeat(15_000)}]`),
  'what aliases expand to': config(
    `checks:\n  <<:\n    - &a0 {}\n${lines(40, (n) => `    - &a${n} { <<: [*a${n - 1}, *a${n - 1}] }`)}`,
  ),
  depth: config('['.repeat(LIMITS.configBytes)),
  'a config of stray brackets': { ...config(']'.repeat(LIMITS.configBytes)), says: 'b3ubot.yaml:1' },
  'a config of stray commas': {
    ...config(`a: [${','.repeat(LIMITS.configBytes - 5)}]`),
    says: 'b3ubot.yaml:1',
  },
  'a ledger': { files: { 'end_to_end.md': ledger(200_000) }, words: 'ledger list' },
  'a proposal': { agent: sparse('big', 10 * LIMITS.proposalBytes), words: 'verify --yes', says: 'is over' },
  'a report': {
    files: {
      'b3ubot.yaml': 'checks: { t: { tier: T1, run: [sh, gate.sh], report: out.xml } }',
      '.gitignore': 'out.xml\n',
      'gate.sh': sparse('out.xml', 10 * LIMITS.reportBytes),
    },
    words: 'check',
    says: 'larger than',
  },
  'a hook payload': {
    files: { 'b3ubot.yaml': GATE },
    words: 'hook stop',
    input: ' '.repeat(10 * LIMITS.hookPayloadBytes),
  },
};

test.for(Object.entries(REFUSED))(
  '%s: refused within a second and 200 MB',
  async ([, input], { annotate }) => {
    const { output, ms, mb } = await measure(input);
    await annotate(`${ms} ms, ${mb} MB`);
    expect(output).toContain(input.says ?? 'limit of');
    expect(ms).toBeLessThan(1000);
    expect(mb).toBeLessThan(200);
  },
);

/** Each from a multiple of the usual size. */
const ACCEPTED = {
  '5 gates': (times) => ({ files: { [STEP]: gates(5 * times) }, words: `gates ${STEP}` }),
  '5 checks': (times) => config(checks(5 * times)),
  '100 ledger rows': (times) => ({ files: { 'end_to_end.md': ledger(100 * times) }, words: 'ledger list' }),
  'a proposal of 3 files': (times) => ({
    agent: `echo 42 > answer.txt; for n in $(seq 2 ${3 * times}); do seq $n 500 > $n.txt; done`,
    words: 'verify --yes',
  }),
  'a report of 500 tests': (times) => ({
    files: {
      'b3ubot.yaml': 'checks: { t: { tier: T1, run: [sh, gate.sh], report: out.xml } }',
      '.gitignore': 'out.xml\n',
      'gate.sh': 'cp tests.xml out.xml',
      'tests.xml': `<testsuite>${lines(500 * times, (n) => `<testcase classname="a.b" name="t${n}"/>`)}</testsuite>`,
    },
    words: 'check',
  }),
};

test.for(Object.entries(ACCEPTED))(
  '%s: 1, 10 and 100 times that cost no more than in proportion',
  async ([, sized], { annotate }) => {
    const costs = [];
    for (const times of [1, 10, 100]) costs.push(await measure(sized(times)));
    await annotate(costs.map(({ ms, mb }) => `${ms} ms, ${mb} MB`).join(' | '));
    for (const { output } of costs) expect(output).not.toMatch(/^(Refused|Could not run)/m);
    const [, ten, hundred] = costs;
    expect(hundred.ms).toBeLessThan(10 * ten.ms);
    expect(hundred.mb).toBeLessThan(10 * ten.mb);
  },
);
