import type { Ecosystem } from '../ecosystem.ts';
import { withoutFlags } from '../parse.ts';
import { ciStepIn } from '../paths.ts';
import { phpunit } from './phpunit.ts';

const REPORTING_SWITCHES =
  /^(?:-v|--(?:verbose|colors|testdox|teamcity|no-coverage|coverage-text|stop-on-\w+))$/;

export const php: Ecosystem = {
  runners: { phpunit },
  recognize: ([program, ...args]) =>
    program === 'phpunit'
      ? {
          use: 'phpunit',
          args: withoutFlags(args, REPORTING_SWITCHES, /^--(?:log-\w+|coverage-(?!text)\w+)$/),
        }
      : undefined,
  tools: [
    {
      role: 'tests',
      checks: ['phpunit'],
      settings: ['phpunit.{xml,xml.dist,dist.xml}'],
      tests: ['*{Test,Tests}.php', '*.phpt'],
      code: ['*.php'],
    },
  ],
  projects: {
    manifests: ['composer.json'],
    ciSteps: (projects) => projects.map(({ path }) => ciStepIn(path, 'composer install --no-interaction')),
  },
  files: { source: ['*.php'], packaging: ['composer.json'], toolLists: ['composer.json'] },
  commands: { allowed: ['php'], interpreters: ['php'], testCommands: ['phpunit'] },
  toolchain: { variables: ['PHPRC', 'PHP_INI_SCAN_DIR'], programs: () => ['php'] },
};
