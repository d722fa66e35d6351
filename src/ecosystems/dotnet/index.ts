import type { Ecosystem } from '../ecosystem.ts';
import { toList, withoutFlags } from '../parse.ts';
import { dotnetTest } from './dotnet-test.ts';

const REPORTING_SWITCHES =
  /^(?:--(?:no-build|no-restore|nologo|blame\S*)|[-/]p:(?:CollectCoverage|Coverlet\w+))$/;
const REPORTING_OPTIONS = /^(?:-[lv]|--(?:logger|verbosity|collect|results-directory|blame-\w+-\S+))$/;

export const dotnet: Ecosystem = {
  runners: { dotnet_test: dotnetTest },
  recognize([program, command, ...given]) {
    if (program !== 'dotnet' || command !== 'test') return undefined;
    const args = given.map((arg) => arg.replace(/^(--[\w-]+):/, '$1='));
    return { use: 'dotnet_test', args: withoutFlags(args, REPORTING_SWITCHES, REPORTING_OPTIONS) };
  },
  tools: [
    {
      role: 'tests',
      checks: ['dotnet_test'],
      settings: ['*.runsettings', 'xunit.runner.json'],
      tests: [
        '*{Test,Tests}.{cs,fs,vb}',
        '*.verified.*',
        '*.{,Unit,Integration}Test{,s}/{*,*/*,*/*/*,*/*/*/*}',
      ],
      code: ['*.{cs,fs,vb}'],
    },
  ],
  // Its manifests have no fixed name, so one check at the root finds them all.
  projects: { manifests: [] },
  files: { source: ['*.{cs,fs,vb}'] },
  commands: { allowed: ['dotnet'], testCommands: ['dotnet test'] },
  toolchain: {
    variables: toList(
      'DOTNET_ROOT DOTNET_CLI_HOME DOTNET_ROLL_FORWARD DOTNET_SYSTEM_GLOBALIZATION_INVARIANT NUGET_PACKAGES',
    ),
    homeSettings: ['.nuget/NuGet/NuGet.Config'],
  },
  suggestCommand: ({ paths }) =>
    paths.some((path) => /\.(?:slnx?|[cf]sproj)$/.test(path)) ? { run: ['dotnet', 'test'] } : undefined,
};
