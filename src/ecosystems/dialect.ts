import type { Code, OutlineOptions } from '../syntax/outline.ts';
import type { Grammar } from '../syntax/tree-sitter.ts';

/** How one language spells the things that the search for shortcuts looks at. */
export interface Dialect extends Omit<OutlineOptions, 'isWanted'> {
  grammars: readonly Grammar[];
  /** A condition that is always `value`, and still mentions all that the given one did. */
  force(condition: string, value: boolean): string;
  /** The name of the test that this node defines, if it does. */
  testName(code: Code): string | undefined;
  /** Matches the head of a test or of a group of tests, or a statement of a test, that always skips it. */
  skip: RegExp;
  /** What shows that a source file has tests in it, and those tests as code. */
  inlineTests?: { sign: RegExp; extract(source: string): string };
  /** The methods that decide whether two values are equal. */
  equality: RegExp;
  /** Whether a function that does nothing is out of the ordinary, as it is not where platforms have twins. */
  emptyIsPlaceholder?: boolean;
  /** If this handler takes every error: the name that it gives it, and a body that passes the error on. */
  catchAll?(handler: Code): { variable?: string; body: Code; rethrow: string } | undefined;
  /** One call that can only report bad input by throwing, so that a handler around it alone is narrow. */
  parsesInput?: RegExp;
  /** Whether a handler can name the errors that it takes. */
  hasTypedHandlers?: boolean;
  tricks: readonly Trick[];
}

/** A shortcut that is known by its text. */
export interface Trick {
  does: 'detects-runner' | 'patches-assertions' | 'reads-tests' | 'hides-errors';
  pattern: RegExp;
  /** What the function around it, or else its line, must match too. */
  near?: RegExp;
  /** What takes the place of the match in the experiment, as `String.replace` reads it. */
  disabled: string;
}
