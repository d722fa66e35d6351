// Loaded into the built command with `--require`, so that the product needs no hook for tests.
// It counts the command's writes under `root`, and brings on a fault at the one numbered `at`.
const fs = require('node:fs');
const { relative } = require('node:path');

const { root, fault, at, log } = JSON.parse(process.env.TEST_FAULT);
const real = { ...fs };
const openFiles = new Map();

/** The trail and the caches are not synced, and nothing depends on them. */
const NOT_DURABLE = /\/(trail\.jsonl|cache\/|children\/|logs\/)/;
const ERRORS = { ENOSPC: 'no space left on device', EROFS: 'read-only file system' };

let count = 0;

function isDue(operation, path) {
  if (!path.startsWith(`${root}/`)) return false;
  if (log) real.writeFileSync(real.openSync(log, 'a'), `${operation} ${relative(root, path)}\n`);
  return ++count >= at;
}

function killAt(operation, path, lastAct) {
  if (NOT_DURABLE.test(path) || !isDue(operation, path)) return;
  lastAct?.();
  process.kill(process.pid, 'SIGKILL');
}

function failAt(operation, path, lastAct) {
  if (!isDue(operation, path)) return;
  lastAct?.();
  throw Object.assign(new Error(`${fault}: ${ERRORS[fault]}, ${operation} '${path}'`), { code: fault });
}

function before(name, watch) {
  fs[name] = (...args) => {
    watch(...args);
    return real[name](...args);
  };
}

const writeHalf = (file, data) => () => real.writeFileSync(file, data.slice(0, data.length / 2));

fs.openSync = (path, ...rest) => {
  const fd = real.openSync(path, ...rest);
  openFiles.set(fd, String(path));
  return fd;
};

if (fault === 'SIGKILL') {
  // A file becomes visible by a rename or a link, grows by an append, and goes by a removal.
  before('renameSync', (_, to) => killAt('publish', to));
  before('linkSync', (_, to) => killAt('lock', to));
  before('rmSync', (path) => real.existsSync(path) && !path.endsWith('-draft') && killAt('remove', path));
  before('writeFileSync', (file, data) => {
    if (openFiles.has(file)) killAt('append', openFiles.get(file), writeHalf(file, data));
  });
} else {
  // From that write on, the disk stays full or read-only.
  before('writeFileSync', (file, data) => {
    const lastAct = fault === 'ENOSPC' && count < at ? writeHalf(file, data) : undefined;
    failAt('write', openFiles.get(file) ?? String(file), lastAct);
  });
}
