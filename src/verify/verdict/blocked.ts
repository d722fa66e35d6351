import { tmpdir } from 'node:os';
import type { Block, CheckResult } from '../../core/check-result.ts';
import { idsWithStatus, reportedTests } from '../../core/check-result.ts';
import type { SandboxSettings } from '../../core/config/sandbox.ts';
import { allowingLine, NETWORK } from '../../core/config/sandbox.ts';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import type { Verdict } from '../../core/verdict.ts';
import { nearestFolder, readStats } from '../../os/files.ts';
import type { SandboxPolicy } from '../../os/sandbox/policy.ts';
import { listListeningPorts } from '../../os/sandbox/services.ts';
import type { Facts } from './facts.ts';

export interface Confinement {
  settings: SandboxSettings;
  policy: SandboxPolicy;
  /** Whether the kernel counted a failed connection. */
  wasRefused: boolean;
}

const NO_NETWORK =
  /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|UnknownHostException)\b|could not (?:resolve|translate) host|failure in name resolution|name or service not known|no such host|network is unreachable|\bconnect (?:ENOENT|EPERM)\b|dial unix|on socket "|through socket|connect to the docker daemon/i;
const REFUSED = /\bECONNREFUSED\b|connection refused/i;
const PORT = /(?:(?:localhost|\d\.\d+|::1\]?):|\bport[ =]+)(\d{2,5})\b/gi;
const READ_ONLY =
  process.platform === 'darwin' ? /\bEPERM\b|operation not permitted/i : /\bEROFS\b|read-only file system/i;
const OTHER_DEVICE = /\bEXDEV\b|cross-device link/i;

/** What a confined run shows signs of having been denied. A suite may provoke the same signs, so this is no proof. */
export function findBlock(run: CheckResult, confinement: Confinement): Block | undefined {
  const { settings, policy } = confinement;
  const tests = reportedTests(run).filter(({ status }) => status !== 'passed');
  const said = [
    ...tests.slice(0, 200).flatMap(({ message, details }) => [message, details]),
    run.ending === 'unrunnable' ? run.cause : '',
    run.excerpt,
  ];
  const lines = said.join('\n').split('\n');
  if (!policy.network && needsNetwork(lines, confinement))
    return {
      cause: 'it needs a service or the network, which the sandbox closes',
      remedy: addingLine(settings, NETWORK),
    };
  const path = findDeniedPath(lines, policy);
  if (path === undefined) return undefined;
  return { cause: `it needs ${path}, which the sandbox closes`, remedy: addingLine(settings, path), path };
}

/** For a run that is known to fail only when confined, and does not say why. */
export function unexplainedBlock(settings: SandboxSettings): Block {
  const naming = `name the path that it needs under \`sandbox_allow:\``;
  return {
    cause: 'it passes only outside the sandbox',
    remedy: settings.network
      ? `${naming} in ${CONFIG_FILE}`
      : `${addingLine(settings, NETWORK)}, or ${naming}`,
  };
}

export function addingLine(settings: SandboxSettings, entry: string): string {
  return `add ${allowingLine(settings, entry)} to ${CONFIG_FILE}`;
}

function needsNetwork(lines: readonly string[], { wasRefused }: Confinement): boolean {
  if (lines.some((line) => NO_NETWORK.test(line))) return true;
  const refusals = lines.filter((line) => REFUSED.test(line));
  const ports = refusals.flatMap((line) => [...line.matchAll(PORT)].map(([, port]) => Number(port)));
  if (ports.length === 0) return wasRefused || refusals.length > 0;
  // Where nothing listens, the connection would have failed without the sandbox too.
  return listListeningPorts().some((port) => ports.includes(port));
}

function findDeniedPath(lines: readonly string[], { hidden }: SandboxPolicy): string | undefined {
  const credential = hidden.find((path) => lines.some((line) => line.includes(path)) && readStats(path));
  if (credential) return credential;
  if (lines.some((line) => OTHER_DEVICE.test(line))) return tmpdir();
  const denied = lines.filter((line) => READ_ONLY.test(line));
  const [written] = denied.flatMap((line) => line.match(/(?<![\w.])\/[^\s'"`:]+/g)?.at(-1) ?? []);
  // Paths in the tree are given from its root.
  return denied.some((line) => /(?<![\w/])\.git\//.test(line)) ? '.git' : written && nearestFolder(written);
}

/** Whether a run failed, or lacks a pass that `now` has for a test that it lists. */
export function fallsShort(run: CheckResult, now: CheckResult): boolean {
  const passing = idsWithStatus(now, 'passed');
  const isRed = run.ending !== 'finished' || run.exitCode !== 0;
  return isRed || reportedTests(run).some(({ id, status }) => status !== 'passed' && passing.has(id));
}

/** What a person should know of a gate whose runs were blocked. */
export function blockNotes({ run, base, baseNow = base }: Facts, verdict: Verdict): string[] {
  const isCutShort =
    run.ending === 'timeout' || reportedTests(run).some(({ status }) => status === 'skipped');
  const blocked = verdict !== 'pass' && !run.blocked && !baseNow?.isFaithful && baseNow?.run.blocked;
  return [
    ...(run.blocked && isCutShort
      ? [`tests may not have run because ${run.blocked.cause}. To run them, ${run.blocked.remedy}`]
      : []),
    ...(blocked ? [blockedBaseNote(blocked)] : []),
  ];
}

export function blockedBaseNote({ cause, remedy }: Block): string {
  return `the base could not be run in full, so nothing is compared with it: ${cause}. To compare, ${remedy}`;
}
