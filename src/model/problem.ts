/** A stop that b3ubot can explain: what is wrong, and what to type or do next. */
export abstract class Problem extends Error {
  abstract readonly outcome: 'refused' | 'error';
  readonly next: string;

  constructor(message: string, next: string) {
    super(message);
    this.next = next;
  }

  /** What to do next, where `command` goes on and the one that was typed would not. */
  nextWith(command: string): string {
    return followedBy(this.next, command);
  }
}

export function followedBy(remedy: string, command: string): string {
  return remedy.endsWith('run this again')
    ? remedy.replace(/ this again$/, () => `: ${command}`)
    : `${remedy}, then: ${command}`;
}

/** The request or its input is wrong, and nothing was changed. */
export class Refusal extends Problem {
  readonly outcome = 'refused';
}

/** Something that had to run could not: a program, a provider, the disk. */
export class Fault extends Problem {
  readonly outcome = 'error';
}
