import { setImmediate as nextTurn } from 'node:timers/promises';

const EXIT_CODES = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 } as const;

export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(signal: keyof typeof EXIT_CODES) {
    super(`interrupted by ${signal}`);
    this.exitCode = EXIT_CODES[signal];
  }
}

/** Checks run in process groups of their own, which Ctrl-C does not reach. This signal ends them. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => controller.abort(new Interrupted(signal)));
  }
  return controller.signal;
}

/** Ctrl-C also ends a running git, and that error comes before Node has handed the signal on. */
export async function throwIfInterrupted(signal: AbortSignal): Promise<void> {
  // Signals are read between two turns of the event loop.
  await nextTurn();
  await nextTurn();
  signal.throwIfAborted();
}
