import { posix } from 'node:path';
import { isOwnCommand } from '../../core/check.ts';
import type { Ecosystem, Task, TaskLookup } from '../ecosystem.ts';
import { findOption } from '../parse.ts';
import { findRecipes, listIncludes, mergeMakefile } from './makefile.ts';

const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export const make: Ecosystem = {
  commands: { allowed: ['make'], testCommands: ['make(?: run)? test'], findTasks: findMakeTasks },

  suggestCommand({ read }) {
    const makefile = read('Makefile') ?? '';
    const target = ['test', 'tests', 'check'].find((name) => new RegExp(`^${name} *:`, 'm').test(makefile));
    return target ? { run: ['make', target] } : undefined;
  },

  loadTestSide: async () => ({
    findMerger(path, { check, trace: { taskFiles } }) {
      const mayRunIt =
        /(?:^|\/)(?:GNUm|M|m)akefile$|\.mk$/.test(path) &&
        (isOwnCommand(check) || [...taskFiles.values()].includes('make'));
      return mayRunIt || taskFiles.get(path) === 'make'
        ? { merge: mergeMakefile, definesPackage: true }
        : undefined;
    },
  }),
};

function findMakeTasks(program: string, args: readonly string[], files: TaskLookup): Task[] {
  if (!/^g?make$/.test(program)) return [];
  const file = findOption(args, /^(?:-f|--(?:make)?file)$/);
  const goals = args.filter(
    (word, at) =>
      !/^-|=|^\d+$/.test(word) && !/^(?:-[Cf]|--directory|--(?:make)?file)$/.test(args[at - 1] ?? ''),
  );
  return files.locate(findOption(args, /^(?:-C|--directory)$/) ?? '.').map((folder) => {
    const paths = new Set((file ? [file] : MAKEFILES).map((name) => posix.join(folder, name)));
    for (const path of paths)
      for (const included of listIncludes(files.read(path) ?? '').flatMap((name) =>
        files.resolve(name, folder),
      ))
        paths.add(included);
    const makefile = [...paths].map((path) => files.read(path) ?? '').join('\n');
    return { runner: 'make', files: [...paths], folder, scripts: findRecipes(goals, makefile) };
  });
}
