export interface Turn {
  isTaken: boolean;
  /** Waits until all who asked earlier have released theirs. */
  take(): Promise<void>;
  /** Does nothing to a turn that was never taken. */
  release(): void;
}

/** A lock for the tasks of one process, given out in the order of asking. */
export class Turns {
  #last: Promise<void> = Promise.resolve();

  create(): Turn {
    const turn: Turn = {
      isTaken: false,
      release() {},
      take: () => {
        const earlier = this.#last;
        turn.isTaken = true;
        this.#last = new Promise((resolve) => {
          turn.release = resolve;
        });
        return earlier;
      },
    };
    return turn;
  }
}
