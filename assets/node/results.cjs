// What every reporter here writes, one JSON value a line. src/ecosystems/javascript/results.ts reads it.
const { appendFileSync } = require('node:fs');
const { relative } = require('node:path');
const { stripVTControlCharacters } = require('node:util');

const LONGEST_DETAILS = 4000;
const FOREIGN_FRAME = /^\s+at (?:.*(?:node:|node_modules\/|<anonymous>\)$))/;

const destination = process.env.B3UBOT_RESULTS;

/** Written at once, so that what came before a crash or an early exit is kept. */
function write(record) {
  appendFileSync(destination, `${JSON.stringify(record)}\n`);
}

/** `titles` runs from the outermost suite to the test. With none, the result is the whole file's. */
function writeResult({ failure, ...result }) {
  write({ type: 'result', ...result, ...(failure && describe(failure, result)) });
}

function writeEnd({ bailed = false } = {}) {
  write({ type: 'end', bailed });
}

function describe(failure, { file, line }) {
  const lines = stripVTControlCharacters(failure).split('\n');
  const details = lines.filter((text) => !FOREIGN_FRAME.test(text)).join('\n');
  return {
    message: gist(lines),
    details: details.slice(0, LONGEST_DETAILS),
    line: lineIn(file, details) ?? line,
  };
}

/** The error on one line: runners put the values that differ on the lines below its heading. */
function gist(lines) {
  const heading = lines.findIndex((text) => /^\s*\w*Error\b.*:/.test(text));
  const rest = lines.slice(Math.max(heading, 0));
  const trace = rest.findIndex((text) => /^\s+at |^[\s>]+\d+ \|/.test(text));
  const words = (trace > 0 ? rest.slice(0, trace) : rest).join(' ');
  return words.replace(' // Object.is equality', '').replace(/\s+/g, ' ').slice(0, 300);
}

function lineIn(file, trace) {
  if (!file) return undefined;
  const forms = [file, encodeURI(file), `(${relative('.', file)}`, `at ${relative('.', file)}`];
  const after = forms.map((form) => trace.split(`${form}:`)[1]).find(Boolean);
  return Number.parseInt(after, 10) || undefined;
}

/** A thrown value as text. Some errors' stacks leave out their message. */
function traceOf(error) {
  const message = String(error?.message ?? error);
  const stack = String(error?.stack ?? '');
  return stack.includes(message) ? stack : `${message}\n${stack}`;
}

module.exports = { destination, traceOf, write, writeEnd, writeResult };
