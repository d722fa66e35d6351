import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { exec, type Sandbox } from '../exec.ts';
import { readText, remove } from '../files.ts';
import { findProgram } from '../programs.ts';
import { confineWithBubblewrap, openUserNamespace } from './bubblewrap.ts';
import type { SandboxPolicy } from './policy.ts';
import { confineWithSeatbelt } from './seatbelt.ts';

export interface Mechanism {
  name: 'bubblewrap' | 'sandbox-exec';
  confine(policy: SandboxPolicy): Sandbox;
}

export interface NoSandbox {
  name: 'none';
  cause: string;
  remedy: string;
}

const INSTALL = 'install bubblewrap, as with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`';
const ALLOW_NAMESPACES =
  'let bubblewrap make user namespaces: on Ubuntu 24.04 with an AppArmor profile for it, in a container by its security options';
const PROBE_TIMEOUT_MS = 30_000;

/** Finds the best sandbox that really starts a process here. Not every file system can hold a `disposable` folder. */
export async function probeSandbox(
  { PATH }: NodeJS.ProcessEnv,
  disposable: readonly string[] = [],
): Promise<Mechanism | NoSandbox> {
  const candidates = await listCandidates(PATH);
  if (candidates.length === 0) return { name: 'none', cause: 'bubblewrap is not installed', remedy: INSTALL };
  const state = mkdtempSync(join(tmpdir(), 'b3ubot-probe-'));
  const paths = { writable: [], readOnly: [], hidden: [], disposable };
  const policy = { ...paths, writesElsewhere: false, network: false, state };
  const output = join(state, 'output');
  const launch = { argv: ['/bin/sh', '-c', ':'], cwd: '/', env: { TMPDIR: tmpdir() }, output };
  try {
    for (const mechanism of candidates) {
      remove(output);
      const ending = await exec({
        ...launch,
        timeoutMs: PROBE_TIMEOUT_MS,
        sandbox: mechanism.confine(policy),
      });
      if (ending.kind === 'exited' && ending.code === 0) return mechanism;
    }
    const said = readText(output)?.trim().split('\n')[0] || 'it gives no reason';
    const remedy = process.platform === 'darwin' ? 'run b3ubot outside any other sandbox' : ALLOW_NAMESPACES;
    return { name: 'none', cause: `${candidates[0]?.name} cannot start (${said})`, remedy };
  } finally {
    remove(state);
  }
}

async function listCandidates(path: string | undefined): Promise<Mechanism[]> {
  if (process.platform === 'darwin') {
    return [{ name: 'sandbox-exec', confine: (policy) => (command) => confineWithSeatbelt(policy, command) }];
  }
  const program = findProgram('bwrap', path, '/');
  if (!program) return [];
  const ofRoot = process.getuid?.() === 0 ? await openUserNamespace() : undefined;
  return [...new Set([ofRoot, undefined])].flatMap((userNamespace) =>
    [true, false].map((hasOverlays) => ({
      name: 'bubblewrap',
      confine: (policy) => (command) =>
        confineWithBubblewrap({ program, hasOverlays, userNamespace }, policy, command),
    })),
  );
}
