import { posix } from 'node:path';
import { isOwnCommand } from '../../core/check.ts';
import type { TestSideRules } from '../ecosystem.ts';
import { copyKeys, mergeToml, splitKeys } from '../merge.ts';
import type { SettingsTable } from '../parse.ts';
import { rustReversions } from './modules.ts';
import { cargoTargets } from './results.ts';

const TARGET_SWITCHES = ['test', 'doctest', 'harness'];
const CARGO_KEYS = [
  ...['test', 'package.autotests', 'workspace.default-members', 'lints', 'workspace.lints', 'profile.test'],
  ...['profile.dev.debug-assertions', 'profile.dev.overflow-checks'],
  ...TARGET_SWITCHES.map((name) => `lib.${name}`),
];

export const rustTestSide: TestSideRules = {
  findMerger: (path, { check }) =>
    posix.basename(path) === 'Cargo.toml' &&
    (check.use === 'cargo_test' || check.use === 'clippy' || isOwnCommand(check))
      ? { merge: mergeToml(restoreTestSettings), definesPackage: true }
      : undefined,
  revertInlineTests(paths, change) {
    const files = paths.filter((path) => path.endsWith('.rs') && change.names.isCode(path));
    return files.length > 0 ? rustReversions(files, change) : [];
  },
};

function restoreTestSettings(reference: SettingsTable, manifest: SettingsTable): boolean {
  const switched = ['bin', 'example'].flatMap((kind) =>
    cargoTargets(manifest, kind).map((target) => {
      const earlier = cargoTargets(reference, kind).find(({ name }) => name === target.name);
      return copyKeys(earlier ?? {}, target, splitKeys(TARGET_SWITCHES));
    }),
  );
  return copyKeys(reference, manifest, splitKeys(CARGO_KEYS)) || switched.includes(true);
}
