// Measures what b3ubot costs beyond the checks themselves. bench/README.md has the method and the figures.
import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { FOLDER } from './folder.js';
import { backlog } from './parts/backlog.js';
import { bugs } from './parts/bugs.js';
import { growth } from './parts/growth.js';
import { history } from './parts/history.js';
import { jobs } from './parts/jobs.js';
import { memory } from './parts/memory.js';
import { overhead } from './parts/overhead.js';
import { reuse } from './parts/reuse.js';
import { sandbox } from './parts/sandbox.js';

const PARTS = { overhead, memory, growth, history, jobs, sandbox, reuse, backlog, bugs };

function chosenParts() {
  try {
    const { only } = parseArgs({ options: { only: { type: 'string', multiple: true } } }).values;
    const names = only ?? Object.keys(PARTS).filter((name) => name !== 'bugs');
    if (names.every((name) => Object.hasOwn(PARTS, name))) return names;
  } catch (error) {
    console.error(error.message);
  }
  console.error(`usage: npm run bench [-- --only ${Object.keys(PARTS).join('|')}]`);
  process.exit(2);
}

const parts = chosenParts();
const git = execFileSync('git', ['--version'], { encoding: 'utf8' }).trim();
const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`;
console.log(`Node ${process.version}, ${git}, ${process.platform}, ${machine}`);
console.log(`Repositories and peers are kept in ${FOLDER}`);
for (const name of parts) console.log(`\n${PARTS[name]()}`);
