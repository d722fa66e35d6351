import { Fault } from '../../../model/problem.ts';
import { firstLine, shellWord } from '../../../model/text.ts';
import type { Site } from '../../adapter.ts';

/** How a build tool says that something outside the code is missing, and what mends that. */
export type Obstacle = readonly [sign: RegExp, remedy: string];

export const INSTALL_A_COMPILER =
  'install a C compiler: apt install build-essential, or xcode-select --install';

export function stopAtObstacle(line: string, obstacles: readonly Obstacle[]): void {
  const remedy = obstacles.find(([sign]) => sign.test(line))?.[1];
  if (remedy !== undefined) throw new Fault(firstLine(line), remedy);
}

/** A command as it is typed at the root of the workspace. */
export function inCheckFolder({ check }: Site, command: string): string {
  return check.cwd === '.' ? command : `cd ${shellWord(check.cwd)} && ${command}`;
}
