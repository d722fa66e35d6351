// Loaded into each file of `node --test`, which takes a file that calls `process.exit(0)` for a pass.
const { destination, writeResult } = require('./results.cjs');

if (destination && process.env.NODE_TEST_CONTEXT) {
  // The processes that a test starts may exit as they like.
  delete process.env.B3UBOT_RESULTS;
  const file = process.argv[1];
  // The script's own patterns choose the files, so one that is not wanted ends here.
  const plan = process.env.B3UBOT_ONLY;
  delete process.env.B3UBOT_ONLY;
  if (plan && !require(plan).only.files.includes(file)) process.exit(0);
  process.on('exit', (code) => {
    Error.stackTraceLimit = 30;
    const frames = String(new Error().stack).split('\n');
    const exit = frames.findLastIndex((frame) => /at process\.(?:exit|processExit)\b/.test(frame));
    const callers = frames.slice(exit + 1);
    if (code !== 0 || exit < 0 || callers[0]?.includes('node:internal/')) return;
    const usesRunner = process.moduleLoadList.includes('NativeModule test');
    if (!usesRunner && callers[0]?.includes(file)) return;
    const failure = ['process.exit(0) was called before the tests had all been reported', ...callers].join(
      '\n',
    );
    writeResult({ file, titles: [], status: 'failed', failure });
  });
}
