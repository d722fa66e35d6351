import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

import { writeFiles } from '../../support/folders.ts';
import { sendEvents } from '../../support/model-servers.ts';
import { loopbackServer } from '../../support/servers.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';

const AGENTS = { claude, codex, gemini, opencode };
/** Those that have hooks. */
export const AGENT_NAMES = ['claude', 'codex', 'gemini'];

/** What the server reports for every turn. */
export const TURN_USAGE = { input: 100, output: 10 };

/**
 * Readies a real agent whose model is a script. Each request to the model takes the next of `turns`:
 * `{ read: path }`, `{ write: path, content }`, `{ run: command }`, `{ say: text }`, or `{ status, headers,
 * error }` for an HTTP error, which answers every retry too unless it is marked `once`.
 *
 * Gives the whole environment to start the agent in, and the path and body of each request as it comes.
 * `trusted` is a folder whose own settings and hooks the agent is to obey.
 */
export async function scriptedAgent(name, turns, { trusted = undefined } = {}) {
  const agent = AGENTS[name];
  const cache = process.env.AGENTS_CACHE;
  if (!cache || !existsSync(join(cache, 'bin', name)) || Object.keys(networkInterfaces()).join() !== 'lo') {
    throw new Error(
      'A real agent runs only under `npm run test:agents`, which cuts it off from the network.',
    );
  }

  const requests = [];
  const waiting = [...turns];
  const url = await loopbackServer((request, body, response) => {
    if (request.method !== 'POST' || !agent.endpoint.test(request.url)) return response.writeHead(404).end();
    const isAside = agent.isAside?.(body);
    if (!isAside) requests.push(`${request.url}\n${body}`);
    const repeats = waiting[0]?.status && !waiting[0].once;
    const turn = isAside ? { say: 'Aside' } : ((repeats ? waiting[0] : waiting.shift()) ?? { status: 400 });
    if (turn.status) {
      const error = {
        code: turn.status,
        type: 'error',
        message: `scripted HTTP ${turn.status}`,
        ...turn.error,
      };
      return response
        .writeHead(turn.status, { 'content-type': 'application/json', ...turn.headers })
        .end(JSON.stringify({ error }));
    }
    const events = agent.events(turn, `turn_${requests.length}`, TURN_USAGE);
    return sendEvents(response, events);
  });

  const home = mkdtempSync(join(process.env.AGENTS_HOMES, 'home-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const { env, files } = agent.setUp(url, trusted);
  writeFiles(home, files);
  return { env: { PATH: process.env.PATH, HOME: home, ...env }, requests };
}

/** The turns that replace a file. Claude Code writes only over what it has read. */
export function rewriting(path, content) {
  return [{ read: path }, { write: path, content }];
}
