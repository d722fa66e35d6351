// Compiling the bundle takes longer than most commands do, so each command keeps the bytecode that it used.
// Node's own compile cache needs Node 22, and keeps what the first run happened to use.
const fs = require('node:fs');
const { dirname, isAbsolute, join } = require('node:path');
const { Script } = require('node:vm');

const REFUSED = 2;

function runCompiled(bundle, command) {
  // Of the source, V8 compares only the length.
  const { ino, size, ctimeMs } = fs.statSync(bundle);
  const stamp = `${ino}:${size}:${ctimeMs}`;
  const path = cachePath(bundle, command);
  const kept = path && readCache(path, stamp);
  const source = fs.readFileSync(bundle, 'latin1');
  const script = new Script(source, { filename: bundle, cachedData: kept?.code });
  const used = script.cachedDataRejected ? undefined : kept;

  process.once('exit', (exitCode) => {
    // A run that costs more than any before it has met code that they did not.
    const cost = process.cpuUsage().user;
    if (!path || exitCode === REFUSED || cost <= (used?.cost ?? 0)) return;
    const code = script.createCachedData();
    // In a long run V8 forgets bytecode that lay idle.
    writeCache(path, { stamp, cost }, used?.code.length > code.length ? used.code : code);
  });
  script.runInThisContext()((name) => process.getBuiltinModule?.(name) ?? require(name), dirname(bundle));
}

function cachePath(bundle, command) {
  const { XDG_CACHE_HOME, HOME = '' } = process.env;
  const folder = XDG_CACHE_HOME || join(HOME, '.cache');
  if (!isAbsolute(folder)) return undefined;
  const plain = (text) => text.replace(/\W+/g, '-').slice(-200);
  return join(folder, 'b3ubot', plain(`${process.version}${bundle}`), `${plain(command)}.v8`);
}

/** A line of JSON, then V8's bytes. */
function readCache(path, stamp) {
  try {
    const file = fs.readFileSync(path);
    const headEnd = file.indexOf('\n');
    const head = JSON.parse(file.toString('utf8', 0, headEnd));
    return head.stamp === stamp ? { cost: head.cost, code: file.subarray(headEnd + 1) } : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(path, head, code) {
  const draft = `${path}.${process.pid}`;
  try {
    fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), code]), { flush: true });
    fs.renameSync(draft, path);
  } catch {
    // With a full disk or no home to write to, b3ubot merely starts more slowly.
    if (fs.existsSync(draft)) fs.rmSync(draft);
  }
}

module.exports = { runCompiled };
