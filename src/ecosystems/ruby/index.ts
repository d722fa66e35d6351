import type { Ecosystem } from '../ecosystem.ts';
import { toList, withoutFlags } from '../parse.ts';
import { minitest, rspec } from './runners.ts';

const RSPEC_SWITCHES = /^(?:-f\w+|--(?:(?:no-|force-)?colou?r|tty|(?:no-)?fail-fast|backtrace))$/;

export const ruby: Ecosystem = {
  runners: { rspec, minitest },
  recognize([program, ...args]) {
    if (program === 'rspec')
      return { use: 'rspec', args: withoutFlags(args, RSPEC_SWITCHES, /^(?:-[fo]|--(?:format|out))$/) };
    if (program === 'rake' && args.join() === 'spec') return { use: 'rspec', args: [] };
    return (program === 'rake' || program === 'rails') && args.join() === 'test'
      ? { use: 'minitest', args: [] }
      : undefined;
  },
  tools: [
    {
      role: 'tests',
      checks: ['rspec', 'minitest'],
      settings: ['.rspec{,-local}', '.simplecov', 'Rakefile'],
      tests: ['*_{spec,test}.rb', '{spec,rails,test}_helper.rb'],
      code: ['*.rb'],
    },
    { role: 'checker', settings: ['.rubocop{,.*}'], suppressions: ['rubocop: ?disable'] },
  ],
  projects: {
    manifests: ['Gemfile'],
    ciSteps: (projects) =>
      projects.map(({ path, paths }) => ({
        uses: 'ruby/setup-ruby@v1',
        with: {
          'ruby-version': paths.includes('.ruby-version') ? '.ruby-version' : 'ruby',
          'bundler-cache': 'true',
          'working-directory': path || '.',
        },
      })),
  },
  files: { source: ['*.rb'], toolLists: ['Gemfile'] },
  commands: {
    allowed: toList('ruby bundle rake'),
    interpreters: ['ruby'],
    wrappers: ['bundle'],
    testCommands: ['rspec'],
    moduleEndings: ['.rb'],
    taskFiles: { rake: ['Rakefile'] },
  },
  toolchain: {
    variables: toList('GEM_HOME GEM_PATH BUNDLE_PATH RBENV_ROOT RBENV_VERSION'),
    homeSettings: ['.rspec', '.config/rspec/options', '.bundle/config'],
    programs: () => ['ruby'],
  },
  suggestCommand: ({ paths }) =>
    paths.includes('Rakefile') ? { run: ['bundle', 'exec', 'rake', 'test'] } : undefined,
};
