import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/folders.ts';
import { PARSERS } from './parsers.ts';

/** Of CPU time, for each parser. */
const SECONDS = Number(process.env.FUZZ_SECONDS ?? 20);
/** A piece is repeated to this size now and then. Work that grows faster than its input then takes too long. */
const SWOLLEN_BYTES = 60_000;
const SLOW_MS = 700;
const HUNG_MS = 20_000;
const STRANGE = [
  ...'\0\t\n\r \\"\'`*|#[]{}()<>:$-_.é\u2028\uFEFF😀',
  '\r\n',
  '__proto__',
  'constructor',
  '1e999',
];

const below = (limit) => Math.floor(Math.random() * limit);
const cpuMs = () => process.cpuUsage().user / 1000;

function pieceOf(text, longest) {
  const start = below(text.length);
  return text.slice(start, start + 1 + below(longest));
}

function mutated(sample) {
  let text = sample;
  for (let edits = 1 + below(6); edits > 0; edits--) {
    const at = below(text.length + 1);
    const inserts = [
      '',
      pieceOf(sample, 40),
      STRANGE[below(STRANGE.length)],
      text.slice(at, at + 4).toUpperCase(),
    ];
    text = text.slice(0, at) + inserts[below(inserts.length)] + text.slice(at + below(2) * below(12));
  }
  return text;
}

/** An input as `head + piece.repeat(times) + tail`, which is short enough to print. */
function inputFrom(sample) {
  const text = mutated(sample);
  if (below(10) > 0) return { head: text, piece: '', times: 0, tail: '' };
  const at = below(text.length);
  const piece = below(2) ? pieceOf(`${text} `, 12) : STRANGE[below(STRANGE.length)];
  return {
    head: text.slice(0, at),
    piece,
    times: Math.floor(SWOLLEN_BYTES / piece.length),
    tail: text.slice(at),
  };
}

function flawWith({ read, throws, slowMs = SLOW_MS }, argument) {
  const started = cpuMs();
  try {
    read(argument);
  } catch (error) {
    if (!throws || !(error instanceof throws)) return `${error.name}: ${error.message.slice(0, 16)}`;
  }
  return cpuMs() - started > slowMs ? 'slow' : undefined;
}

/** Only a script's time limit can stop a regular expression. */
function unlessHung(action) {
  try {
    return runInNewContext('action()', { action }, { timeout: HUNG_MS });
  } catch {
    return 'hung';
  }
}

test.for(Object.entries(PARSERS))('the parser of %s', async ([, parser], { annotate }) => {
  const file = join(temporaryFolder(), 'input');
  const findings = {};
  let inputs = 0;
  for (const end = cpuMs() + SECONDS * 1000; cpuMs() < end; inputs++) {
    const input = parser.onceSlow?.[inputs] ?? inputFrom(parser.sample);
    const text = (input.head + input.piece.repeat(input.times) + input.tail).toWellFormed();
    if (parser.readsFile) writeFileSync(file, text);
    const attempt = () => flawWith(parser, parser.readsFile ? file : text);
    const flaw = input.times > 0 ? unlessHung(attempt) : attempt();
    if (flaw) findings[flaw] = [...(findings[flaw] ?? []), JSON.stringify(input)].slice(0, 3);
  }
  await annotate(`${inputs} inputs`);
  expect(findings).toEqual({});
});
