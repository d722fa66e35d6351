import { posix } from 'node:path';
import { graftCMake } from '../../ecosystems/cmake/test-settings.ts';
import { graftGradle, graftPom } from '../../ecosystems/command/jvm.ts';
import { graftMakefile } from '../../ecosystems/command/makefile.ts';
import { graftPackageJson, graftTsconfig, PACKAGE_KEYS } from '../../ecosystems/javascript/test-settings.ts';
import { graftIni, INI_SECTIONS } from '../../ecosystems/python/ini.ts';
import { graftCargoToml, graftPyproject, PYPROJECT_KEYS } from '../../ecosystems/toml-settings.ts';
import { TEST_FOLDER } from './file-names.ts';
import type { Reach } from './reach.ts';
import type { Reversion, SideQuestion } from './side-question.ts';
import { isOwnCommand, rowsFor, type Topics } from './topics.ts';

/**
 * Gives `after` with the test side of `before`, or nothing if they have the same one. A file that is absent is
 * empty. Throws on a file that does not parse.
 */
type Graft = (before: string, after: string) => string | undefined | Promise<string | undefined>;

type Side = SideQuestion & { topics: Topics; reach: Reach };

const DEFINES_A_PACKAGE = /(?:package\.json|Cargo\.toml|CMakeLists\.txt|pom\.xml|tsconfig.*|akefile|\.mk)$/;

/** For a file that holds both source and test settings: the way to work out its reversion. */
export function graftFor(path: string, side: Side): (() => Promise<Reversion[]>) | undefined {
  const graft = choose(path, side);
  return graft && (() => apply(graft, path, side));
}

function choose(path: string, { topics, check, reach }: Side): Graft | undefined {
  const name = posix.basename(path);
  function keyed<Key>(keys: Key[], graft: (keys: Key[]) => Graft): Graft | undefined {
    return keys.length > 0 ? graft(keys) : undefined;
  }
  if (name === 'package.json')
    return keyed(rowsFor(PACKAGE_KEYS, topics), (keys) => graftPackageJson(keys, check, reach.called));
  if (name === 'pyproject.toml') return keyed(rowsFor(PYPROJECT_KEYS, topics), graftPyproject);
  if (name === 'setup.cfg' || name === 'tox.ini') return keyed(rowsFor(INI_SECTIONS, topics), graftIni);
  if (name === 'Cargo.toml' && (topics.has('rust') || topics.has('other_checker'))) return graftCargoToml;
  if (name === 'CMakeLists.txt' && topics.has('cmake'))
    return graftCMake(TEST_FOLDER.test(posix.relative(check.cwd, path)));
  if (/^tsconfig(?:\..*)?\.json$/.test(name) && topics.has('tsc')) return graftTsconfig;
  const mayRunMake = isOwnCommand(check) || reach.makefiles.size > 0;
  if (reach.makefiles.has(path) || (mayRunMake && /^(?:GNUm|M|m)akefile$|\.mk$/.test(name)))
    return graftMakefile;
  if (!isOwnCommand(check)) return undefined;
  if (name === 'pom.xml') return graftPom;
  return /^build\.gradle(?:\.kts)?$/.test(name) ? graftGradle : undefined;
}

async function apply(graft: Graft, path: string, side: Side): Promise<Reversion[]> {
  const [before, after] = [side.before(path), side.after(path)].map((text) => text?.replace(/^\uFEFF/, ''));
  // A package that is new, or gone, is source. In the check's own folder a new manifest can only take over.
  const isOwn = posix.relative(posix.dirname(path), side.check.cwd) === '';
  const isPackage = DEFINES_A_PACKAGE.test(path);
  const isRun = side.reach.manifests.has(path) || side.reach.makefiles.has(path);
  if (isPackage && !isOwn && !isRun && (before === undefined || after === undefined)) return [];
  try {
    const content = await graft(before ?? '', after ?? '');
    if (content === undefined) return [];
    return after === undefined ? [{ path }] : [{ path, content }];
  } catch {
    return [{ path }];
  }
}
