import { basename, isAbsolute, join, relative } from 'node:path';
import { filesUnder } from '../../os/files.ts';
import { findProgram } from '../../os/programs.ts';
import type { Obstacle } from '../builds.ts';
import { requireProgram } from '../builds.ts';
import { parseJunit } from '../command/junit.ts';
import type { SuiteRules } from '../command/suite.ts';
import { findUp } from '../paths.ts';
import type { Runner, Site } from '../runner.ts';

export const TEST_SOURCE = /(?:^|\/)src\/(?:\w*[tT]est|it)\/.*\.(?:java|kt|scala|groovy)$/;
/** How an object with no `toString`, or a lambda, shows in the name of a test that it is given to. */
const ADDRESS = /@[\da-f]{5,8}\b|(?<=\$\$Lambda)[$/][\w$/]+/g;

/** Reads reports that name each test by its class, and finds that class's file in the report's module. */
export function classReportParser(site: Site): SuiteRules['parse'] {
  const sources = new Map<string, string[]>();
  function findSource(module: string, className: string): string | undefined {
    const paths =
      sources.get(module) ?? [...filesUnder(module, 'src')].filter((path) => TEST_SOURCE.test(path));
    sources.set(module, paths);
    const ending = `/${className.replace(/\$.*/, '').replaceAll('.', '/')}.`;
    // Kotlin's files need not lie in their package's folder.
    const path =
      paths.find((each) => each.includes(ending)) ??
      paths.find((each) => each.includes(`/${basename(ending)}`));
    return path && relative(site.root, join(module, path));
  }
  return (text, report) => {
    const module = report.replace(/(?:\/[^/]+)\/(?:\w+-reports|test-results)\/.*/, '');
    return parseJunit(text, (test, { attributes }) => ({
      ...test,
      id: test.id.replace(ADDRESS, ''),
      file: findSource(module, attributes.classname ?? ''),
      details: test.details?.replace(
        /^\s+at (?:[\w.]+\/+)?(?:java|jdk|sun|org\.(?:junit|gradle|apache\.maven)|worker)\..*\n?/gm,
        '',
      ),
    }));
  };
}

/** The project's wrapper, which fixes the tool's version, or else the tool on `PATH`. */
export function findBuildTool(site: Site, wrapper: string, tool: string): string {
  return findUp(site, wrapper) ?? tool;
}

/** A wrapper that was committed from Windows is not executable. */
export function startBuildTool(runner: Runner, site: Site): string[] {
  const program = runner.program(site);
  const needsShell = isAbsolute(program) && !findProgram(program, site.env.PATH, site.cwd);
  return needsShell ? ['sh', program] : [requireProgram(runner, site)];
}

export const MISSING_JDK: Obstacle = [
  /JAVA_HOME (?:is|environment)|No compiler is provided|invalid (?:target|source) release|release version \d+ not supported|Unsupported class file major|UnsupportedClassVersionError|No matching toolchain|Cannot find a Java installation|requires (?:at least )?JVM/,
  'install the JDK that the project asks for, and set JAVA_HOME',
];
