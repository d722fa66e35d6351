import type { Ecosystem, Suggestion } from '../ecosystem.ts';
import { toList } from '../parse.ts';

const SUGGESTIONS: readonly [RegExp, Suggestion][] = [
  [/\.(slnx?|[cf]sproj)$/, { run: ['dotnet', 'test'] }],
  [/^\.rspec$/, { run: ['bundle', 'exec', 'rspec'] }],
  [/^Rakefile$/, { run: ['bundle', 'exec', 'rake', 'test'] }],
  [/^deno\.jsonc?$/, { run: ['deno', 'test'] }],
];

/** Languages of which only names are known. One that gets a runner moves to a folder of its own. */
export const other: Ecosystem = {
  tools: [
    {
      role: 'tests',
      settings: ['.rspec', 'phpunit.xml{,.dist}', '*.runsettings'],
      tests: ['*_{spec,test}.{rb,exs,sh}', '*{Test,Tests}.{cs,php}', '*.bats', 'test_*.sh'],
    },
    {
      role: 'checker',
      settings: ['.rubocop{,.*}', '.shellcheckrc'],
      suppressions: ['rubocop: ?disable', 'shellcheck disable'],
    },
  ],
  files: { source: ['*.{swift,cs,rb,php,ex,exs,lua,pl,pm,sh,bash,bats}'] },
  commands: {
    allowed: toList('dotnet ruby bundle rake'),
    interpreters: toList('ruby perl php lua Rscript elixir bats'),
    wrappers: ['bundle'],
    moduleEndings: ['.rb'],
    taskFiles: {
      just: ['justfile', 'Justfile', '.justfile'],
      task: ['Taskfile.yml', 'Taskfile.yaml'],
      rake: ['Rakefile'],
    },
  },
  toolchain: { homeSettings: ['.rspec'], programs: () => ['ruby'] },
  suggestCommand: ({ paths }) => SUGGESTIONS.find(([file]) => paths.some((path) => file.test(path)))?.[1],
};
