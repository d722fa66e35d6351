import fc from 'fast-check';
import { UsageError } from '../../src/core/errors.ts';

export const SEEDED = { seed: 20_240_229, numRuns: 400 };

export const STEP = `step.1.txt -- median of an even-length list

Step:     1
UoW:      U1

## (0) Status

## (1) Ground truth

## (2) What U1 delivers

    median() returns the mean of the two middle values.

## (3) Verification gates

    G1  The changed files compile. [T0:py_compile]
    G2  The suite passes, the even-length case
        included. [T1:pytest]
    G3  The docstring reads well.

## (4) LOCKs

    C-1-A  The public API stays as it is.

## (5) Open questions

    Q-1-A  Return a float for odd lengths too? LEAN: no.

## (6) Acceptance
`;

/** The same text as different editors save it. */
export const SAVED_AS = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  CR: (text) => text.replaceAll('\n', '\r'),
  'a BOM': (text) => `\uFEFF${text}`,
  'trailing spaces': (text) => text.replaceAll('\n', '  \n'),
  'no last line end': (text) => text.trimEnd(),
  'blank lines': (text) => `\n${text.replaceAll('\n', '\n\n')}`,
};

/** The message and the next step of the refusal that `action` must throw. */
export function refusalOf(action) {
  try {
    action();
  } catch (error) {
    if (error instanceof UsageError) return `${error.message}\n${error.next}`;
    throw error;
  }
  throw new Error('Nothing was refused.');
}

/** The result, or `undefined` after a refusal that names its line. Any other error fails the test. */
export function unlessRefused(action) {
  try {
    return action();
  } catch (error) {
    if (error instanceof UsageError && /^[\w./]+:[1-9]\d*: [^\p{Cc}]+$/u.test(error.message))
      return undefined;
    throw error;
  }
}

const anyText = fc.string({ unit: 'binary', maxLength: 8 }).map((text) => text.replace(/[\0\uFFFD]/g, ''));
const BLANKS = ['\n', '\n', '\n', '\r\n', '\r', ' ', '    ', '\t', '\uFEFF', '\u2028'];

/** Arbitrary text, rich in the pieces that a parser reacts to. */
export function textWith(pieces, maxLength = 30) {
  const piece = fc.oneof(
    { weight: 6, arbitrary: fc.constantFrom(...pieces) },
    { weight: 4, arbitrary: fc.constantFrom(...BLANKS) },
    { weight: 1, arbitrary: anyText },
  );
  return fc.array(piece, { maxLength, size: 'max' }).map((parts) => parts.join(''));
}

export const stepText = textWith([
  ...STEP.split(/(?<=\n)/).filter((line) => line.trim()),
  ...['#', '## ', '# Status', '# Gates\n', '### Notes\n', '## Notes', '## 7', '```', '\n```\n', '\n~~~\n'],
  ...['G1', '- G4: ', '[T1:', '[T2:a.sh]', ']', 'May change: a/**', 'LEAN:', '| a: b', '|'],
  ...['CLOSED', '    CLOSED\n    | at: noon\n', 'ENGINE VERIFICATION RECORD'],
]);
