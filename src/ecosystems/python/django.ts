import { join } from 'node:path';
import { readStats, readText } from '../../os/files.ts';

const TEST_SCRIPTS = ['runtests.py', 'run_tests.py', 'tests/runtests.py'];
const STARTS_DJANGO = /\b(?:execute_from_command_line|call_command|get_runner|DiscoverRunner)\b/;
const TEST_SETTINGS = ['tests/settings.py', 'tests/test_settings.py', 'test_settings.py'];

/** How a Django site or a reusable app starts its tests: a script or a module, and its arguments. */
export function djangoCommand(cwd: string): string[] | undefined {
  const firstThat = (paths: readonly string[], pattern: RegExp): string | undefined =>
    paths.find((path) => pattern.test(readText(join(cwd, path)) ?? ''));
  if (readStats(join(cwd, 'manage.py'))) return ['manage.py', 'test', '--noinput'];

  const script = firstThat(TEST_SCRIPTS, STARTS_DJANGO);
  if (script) return [script];
  if (readStats(join(cwd, 'tests/manage.py'))) return ['tests/manage.py', 'test', '--noinput'];

  const settings = firstThat(TEST_SETTINGS, /^INSTALLED_APPS\b/m)
    ?.replace(/\.py$/, '')
    .replaceAll('/', '.');
  return settings === undefined ? undefined : ['django', 'test', '--noinput', `--settings=${settings}`];
}
