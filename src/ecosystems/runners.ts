import type { Check } from '../core/check.ts';
import { lockfile } from './ci/lockfile-check.ts';
import { command } from './command/command.ts';
import { ledgerRoundtrip } from './command/ledger-roundtrip.ts';
import { script } from './command/script.ts';
import { collect } from './index.ts';
import type { Runner } from './runner.ts';

/** The runner of every check. A test sees to it that each name in `core/check.ts` has one. */
export const RUNNERS: Readonly<Record<Check['use'], Runner>> = Object.assign(
  { command, script, ledger_roundtrip: ledgerRoundtrip, lockfile },
  ...collect(({ runners }) => runners),
);
