import { join } from 'node:path';
import { EnvironmentError } from '../core/errors.ts';
import type { Site } from './adapter.ts';
import { findUp, installCommand, isDeclared, isPlugAndPlay } from './javascript/project.ts';
import { unbuiltPackage } from './javascript/unbuilt.ts';
import { missingDistribution } from './python/missing.ts';
import { uninstalledProject } from './python/unbuilt.ts';

const NO_PACKAGE =
  /(?:Cannot find (?:module|package)|Failed to resolve import) ['"]((?:@[\w.-]+\/)?\w[\w.-]*)/g;

/**
 * Finds, in the text of a failed run, a declared dependency, or the project itself, that is not installed or built.
 * An import that the change broke, or that is still to be written, gives `undefined`.
 */
export function missingDependency(text: string, site: Site): EnvironmentError | undefined {
  return (
    missingDistribution(text, site) ??
    uninstalledProject(text, site) ??
    missingPackage(text, site) ??
    unbuiltPackage(text, site)
  );
}

function missingPackage(text: string, site: Site): EnvironmentError | undefined {
  if (isPlugAndPlay(site)) return undefined;
  const names = new Set([...text.matchAll(NO_PACKAGE)].map(([, name = '']) => name));
  const missing = [...names].find(
    (name) => isDeclared(site, name) && !findUp(site, join('node_modules', name)),
  );
  return missing === undefined
    ? undefined
    : new EnvironmentError(`${missing} is declared but not installed`, installCommand(site));
}
