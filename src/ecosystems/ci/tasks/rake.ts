import type { Follower } from '../command.ts';
import { readAt } from '../command.ts';
import { findPurpose } from '../own-code.ts';

const TASK = /^\s*task[ (]+:?["']?([\w:]+?)["']?(?::|\s*=>)\s+(.+?)(?:\s+do\b.*)?$/gm;

/** A Rakefile is a program, so its tasks are followed only to keep clear of one that publishes or installs. */
export const followRake: Follower = ([, ...args], place) => {
  const tasks = [...(readAt(place, 'Rakefile') ?? '').matchAll(TASK)];
  const goals = args.filter((word) => /^[\w:]+$/.test(word));
  const reached = new Set(goals.length > 0 ? goals : ['default']);
  for (const goal of reached)
    for (const [, name, needs = ''] of tasks)
      if (name === goal) for (const [need] of needs.matchAll(/(?<!%)\b[a-z][\w:]+/g)) reached.add(need);
  const name = [...reached].find(
    (each) => findPurpose(each) === 'publishes' || findPurpose(each) === 'installs',
  );
  return name === undefined
    ? undefined
    : [
        {
          run: findPurpose(name) === 'installs' ? ['gem', 'install'] : [`rake ${name}`],
          task: { name, cwd: place.cwd },
        },
      ];
};
