import { UserFacingError } from '../../src/core/errors.ts';
import { withSession } from '../../src/session/session.ts';
import { locate } from '../../src/units/find-unit.ts';

/** Runs a workflow on a project with no command line around it. A `Problem` is given, not thrown. */
export async function inProject(repo, workflow, options = {}, ports = {}) {
  const quiet = {
    emit() {},
    signal: new AbortController().signal,
    shell: repo.env,
    cwd: repo.root,
    ...ports,
  };
  try {
    return await withSession(await locate([], quiet), { yes: true, ...options }, quiet, workflow);
  } catch (error) {
    if (error instanceof UserFacingError)
      return { outcome: error.outcome, message: error.message, next: error.next };
    throw error;
  }
}
