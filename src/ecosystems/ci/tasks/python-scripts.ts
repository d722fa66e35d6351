import type { SettingsTable } from '../../parse.ts';
import { isTable, parseToml, tableAt } from '../../parse.ts';
import type { CiCall, CiPlace, Follower } from '../command.ts';
import { quoteWords, readAt, UNKNOWN } from '../command.ts';
import { callRecipeLine } from './make.ts';

function readSettings(place: CiPlace, ...path: string[]): SettingsTable {
  return tableAt(parseToml(readAt(place, 'pyproject.toml')), ['tool', ...path]);
}

/** A task of pdm, poe or hatch: a command, a list of them, or a table that holds either. */
function callTask(
  tasks: SettingsTable,
  [name = '', ...args]: readonly string[],
  again: string,
  { cwd }: CiPlace,
): CiCall[] | undefined {
  if (!Object.hasOwn(tasks, name)) return undefined;
  const toCalls = (task: unknown): CiCall[] => {
    if (Array.isArray(task)) return task.flatMap(toCalls);
    if (isTable(task))
      return Array.isArray(task.cmd)
        ? [{ run: task.cmd.map(String) }]
        : toCalls(task.cmd ?? task.shell ?? task.composite ?? task.sequence ?? task.ref ?? UNKNOWN);
    const text = String(task);
    const script = /\{args/.test(text)
      ? text.replace(/\{args(?::([^}]*))?\}/g, (_, fallback = '') => quoteWords(args) || fallback)
      : `${text} ${quoteWords(args)}`;
    const [first = ''] = script.split(' ');
    return [callRecipeLine(first !== name && Object.hasOwn(tasks, first) ? `${again}${script}` : script)];
  };
  return [{ run: [], task: { name, cwd }, calls: toCalls(tasks[name]) }];
}

/** Programs that run the tasks of a pyproject.toml. */
export const PYTHON_RUNNERS: Record<string, Follower> = {
  poe: ([, ...words], place) => callTask(readSettings(place, 'poe', 'tasks'), words, 'poe ', place),
  pdm: ([, command, ...run], place) =>
    command === 'run'
      ? (callTask(readSettings(place, 'pdm', 'scripts'), run, 'pdm run ', place) ?? [{ run }])
      : undefined,
  hatch([, command, ...words], place) {
    if (command === 'test') return [{ run: ['pytest'] }];
    if (command !== 'run') return undefined;
    const [first = '', ...args] = words.filter((word) => !word.startsWith('+'));
    const [name = '', environment = 'default'] = first.split(':').reverse();
    const scripts = (of: string): SettingsTable => readSettings(place, 'hatch', 'envs', of, 'scripts');
    const run = [name, ...args];
    return (
      callTask(
        { ...scripts('default'), ...scripts(environment) },
        run,
        `hatch run ${environment}:`,
        place,
      ) ?? [{ run }]
    );
  },
};
