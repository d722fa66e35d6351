import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from './folders.ts';
import { project } from './project.ts';
import { WRONG_ANSWER_PROJECT } from './samples.ts';

export const PASS = `echo '{"verdict": "pass", "reasons": []}'`;
export const REJECT = `echo '{"verdict": "reject", "reasons": ["objection '$CALL'"]}'`;

/**
 * The ANSWER project, made green by an uncommitted change. Its reviewer and its builder are shell
 * scripts, each with a `$CALL` of its own that counts from 1. With `null`, there is none.
 */
export function reviewed({
  reviewer = PASS,
  builder = 'echo $CALL > notes.txt',
  config = {},
  files = {},
} = {}) {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...files });
  const scripts = Object.entries({ reviewer, builder }).filter(([, script]) => script !== null);
  const setScript = (name, script) => {
    const counter = join(repo.outside, `${name}.calls`);
    const count = `echo >> '${counter}'; CALL=$(wc -l < '${counter}' | tr -d ' ')`;
    writeFiles(repo.outside, { [`${name}.sh`]: `#!/bin/sh\n${count}\n${script}\n` });
  };
  for (const [name, script] of scripts) setScript(name, script);
  const settings = {
    checks: { answer: { tier: 'T2', run: ['sh', 'gate.sh'] } },
    review: 'verifier',
    reviewer: reviewer === null ? undefined : 'reviewer',
    provider: builder === null ? undefined : 'builder',
    providers: Object.fromEntries(
      scripts.map(([name]) => [name, { command: [join(repo.outside, `${name}.sh`)] }]),
    ),
    ...config,
  };
  repo.write({ 'b3ubot.yaml': JSON.stringify(settings) });
  repo.commit('config');
  repo.write({ 'answer.txt': '42\n' });

  const callsTo = (name) => {
    const counter = join(repo.outside, `${name}.calls`);
    return existsSync(counter) ? readFileSync(counter, 'utf8').length : 0;
  };
  return Object.assign(repo, {
    setScript,
    counts: () => ({ reviewer: callsTo('reviewer'), builder: callsTo('builder') }),
  });
}
