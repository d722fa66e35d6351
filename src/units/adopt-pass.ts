import type { Pass } from '../core/gate-result.ts';
import { isFinal } from '../core/states.ts';
import type { Unit } from '../core/unit.ts';
import type { Session } from '../session/session.ts';
import { tryWriterLock } from '../store/running.ts';
import { readUnit } from '../store/units.ts';
import { reverify } from './close.ts';
import { execute } from './execute.ts';
import { Verification } from './verification.ts';

/**
 * Takes a unit to RETRO on a green `check` of all its gates, as `execute --adopt` and `verify` would, without
 * running them again. `undefined` if the unit is not ratified, or another command is at work on it.
 */
export async function adoptPass(session: Session, given: Unit, pass: Pass): Promise<Unit | undefined> {
  const { home, branch } = session.workspace;
  const lock = tryWriterLock(home, 'hook stop');
  if ('holder' in lock) return undefined;
  try {
    const unattended = { ...session, options: { yes: true } };
    let unit = readUnit(home, branch, given.id);
    if (
      !unit?.ratification ||
      unit.state === 'DRAFTING' ||
      isFinal(unit.state) ||
      unit.base?.tree === pass.tree
    )
      return undefined;
    if (unit.state === 'RETRO' && unit.passes.at(-1)?.tree === pass.tree) return unit;
    if (unit.state === 'RETRO') unit = (await reverify(unattended, unit, 'the tree changed')).unit;
    else if (unit.state !== 'VERIFYING') unit = (await execute(unattended, unit, { adopt: true })).unit;
    if (unit?.state !== 'VERIFYING') return undefined;
    const verification = await Verification.open(unattended, unit);
    return (await verification.green(verification.adopt(pass))).unit;
  } finally {
    lock.release();
  }
}
