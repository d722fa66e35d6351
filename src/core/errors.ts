/** A provider is out of quota, until this ISO time if it named one. */
export interface UsageLimit {
  provider: string;
  resets_at: string | null;
}

/** A stop that b3ubot can explain: what is wrong, and what to type or do next. */
export abstract class UserFacingError extends Error {
  abstract readonly outcome: 'refused' | 'error';
  readonly next: string;
  /** Set when waiting would mend it. */
  declare readonly limit?: UsageLimit;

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
export class UsageError extends UserFacingError {
  readonly outcome = 'refused';
}

/** Something that had to run could not: a program, a provider, the disk. */
export class EnvironmentError extends UserFacingError {
  readonly outcome = 'error';
}

/** A tool or a dependency is not installed. */
export class NotInstalledError extends EnvironmentError {}

/** The `code` of a Node system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `action`; a system error with one of these codes gives `undefined`. */
export function tolerating<T>(codes: readonly string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}
