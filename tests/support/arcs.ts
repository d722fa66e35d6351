import { answerReply, stepWith } from './samples.ts';

const FILES = {
  'answer.txt': '0\n',
  'old.txt': 'to be deleted\n',
  'mine.txt': 'committed\n',
  'gate.sh': '#!/bin/sh\ngrep -qx 42 answer.txt\n',
};
const CHANGE = { files: { 'answer.txt': '1\n', 'new/file.txt': 'new\n', 'old.txt': null } };
const FLAGS = '--yes --provider mock';
const verdict = (word) => ({ text: JSON.stringify({ verdict: word, reasons: ['scripted'] }) });

/**
 * Ways through the product for faults to strike in. A command that is cut short is followed by what
 * `status` names, or with `repeats` by itself. `edits` are the person's, and are never committed.
 */
export const PLANNED = {
  name: 'a planned unit, with a repair and a review',
  files: {
    ...FILES,
    'b3ubot.yaml': 'review: verifier\n',
    'end_to_end.md': '| Unit | Goal | State |\n| --- | --- | --- |\n| U1 | get it right | PLANNED |\n',
  },
  edits: { 'mine.txt': 'edited\n', 'notes.txt': 'untracked\n' },
  replies: {
    draft: { text: stepWith(['[T2:gate.sh]'])['steps/step.1.txt'] },
    execute: CHANGE,
    'repair-1': answerReply(42),
    'review-1': verdict('pass'),
  },
  commands: ['draft U1 --provider mock', 'ratify --yes', `execute ${FLAGS}`, `verify ${FLAGS}`, 'close'],
};

export const REJECTED_ONCE = {
  ...PLANNED,
  name: 'a planned unit whose reviewer rejects it once',
  replies: {
    ...PLANNED.replies,
    execute: answerReply(42),
    'repair-1': { files: { 'why.txt': 'because\n', 'old.txt': null } },
    'review-1': verdict('reject'),
    'review-2': verdict('pass'),
  },
};

const READINGS = ['code_review', 'conformance', 'coherence', 'structure', 'robustness', 'loose_ends'];

export const FULLY_REVIEWED = {
  ...PLANNED,
  name: 'a planned unit with a full review',
  files: { ...PLANNED.files, 'b3ubot.yaml': 'review: full\n' },
  replies: {
    ...PLANNED.replies,
    execute: answerReply(42),
    ...Object.fromEntries(READINGS.map((step) => [`${step}-1`, { text: '{"produced": 0}' }])),
  },
  // In mid-round `status` names the step for an agent that drives itself.
  repeats: true,
};

export const ADOPTED = {
  name: 'a working tree that is repaired, and the repair undone',
  files: { ...FILES, 'b3ubot.yaml': 'checks: { gate: { tier: T2, run: [./gate.sh] } }\n' },
  edits: PLANNED.edits,
  replies: { 'repair-1': { files: { ...CHANGE.files, 'answer.txt': '42\n' } } },
  commands: [`verify ${FLAGS}`, 'undo'],
  repeats: true,
};

/** The words for a next command that b3ubot has named. */
export function wordsFor(next) {
  const [, command, rest] = /b3ubot (\w+)([\w -]*)/.exec(next.replace(' --provider NAME', ''));
  const flags = { ratify: '--yes', execute: FLAGS, verify: FLAGS }[command] ?? '';
  return `${command} ${rest} ${flags}`.split(' ').filter(Boolean).join(' ');
}
