import type { Ecosystem } from '../ecosystem.ts';
import { toList } from '../parse.ts';

/** Languages of which only names are known. One that gets a runner moves to a folder of its own. */
export const other: Ecosystem = {
  tools: [
    { role: 'tests', tests: ['*_{spec,test}.{exs,sh}', '*.bats', 'test_*.sh'] },
    { role: 'checker', settings: ['.shellcheckrc'], suppressions: ['shellcheck disable'] },
  ],
  files: { source: ['*.{swift,ex,exs,lua,pl,pm,sh,bash,bats}'] },
  commands: {
    interpreters: toList('perl lua Rscript elixir bats'),
    taskFiles: { just: ['justfile', 'Justfile', '.justfile'], task: ['Taskfile.yml', 'Taskfile.yaml'] },
  },
};
