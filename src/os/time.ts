/** Gives a way to ask for the milliseconds since now. `performance.now()` would take a few of them to load. */
export function stopwatch(): () => number {
  const started = process.uptime();
  return () => Math.round((process.uptime() - started) * 1000);
}

export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
