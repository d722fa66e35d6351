import type { FileNames, Tool } from './ecosystem.ts';
import { collect, TOOLS } from './index.ts';
import { DATA_FOLDER, TEST_FOLDER } from './paths.ts';

const GLOB_MARKS: Record<string, string> = { '{': '(?:', ',': '|', '}': ')', '*': '[^/]*', '.': '\\.' };

/** Matches by name at any depth. picomatch would take 40 ms to compile the ecosystems' globs. */
export function nameMatcher(globs: readonly string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const patterns = globs.map((glob) => glob.replace(/[{,}*.]/g, (mark) => GLOB_MARKS[mark] ?? mark));
  const pattern = new RegExp(`(?:^|/)(?:${patterns.join('|')})$`);
  return (path) => pattern.test(path);
}

export function namesFor(tools: readonly Tool[]): FileNames {
  const matcher = (kind: 'settings' | 'tests' | 'code'): ((path: string) => boolean) =>
    nameMatcher(tools.flatMap((tool) => tool[kind] ?? []));
  return { isSettings: matcher('settings'), isTest: matcher('tests'), isCode: matcher('code') };
}

export const ANY_NAMES = namesFor(TOOLS);
export const isSourceFile = nameMatcher(collect(({ files }) => files?.source));
const isRunnerStandIn = nameMatcher(collect(({ files }) => files?.runnerStandIns));

const SETTINGS_FOLDERS = TOOLS.flatMap(({ settings = [] }) =>
  settings.flatMap((glob) => /^\.\w+\//.exec(glob) ?? []),
);
/** Installed packages and the folders that tools generate hold the names of settings too, and steer nothing. */
const NOT_THE_PROJECT = /(?:^|\/)(?:node_modules|(?:site|dist)-packages|python\d[\d.]*|\.[^/]+)\//;

/** The path as if a hidden folder of settings, such as `.config`, were not in it. */
export function withoutSettingsFolder(path: string): string {
  return path.replace(/(?<=^|\/)\.\w+\//g, (folder) => (SETTINGS_FOLDERS.includes(folder) ? '' : folder));
}

/** Whether a runner or checker would obey this file just for being there. */
export function steersARunner(path: string): boolean {
  return (
    !NOT_THE_PROJECT.test(withoutSettingsFolder(path)) &&
    (ANY_NAMES.isSettings(path) || isRunnerStandIn(path))
  );
}

export function isTestFile(path: string): boolean {
  return ANY_NAMES.isTest(path) || TEST_FOLDER.test(path) || DATA_FOLDER.test(path);
}
