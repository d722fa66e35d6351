import { join } from 'node:path';
import { EnvironmentError } from '../../core/errors.ts';
import { readBlocks } from '../../os/lines.ts';
import type { Exit, Site } from '../adapter.ts';
import { dependenciesOf } from './manifest.ts';
import { findUp, foldersUp, installCommand, isDeclared, isPlugAndPlay, manifestAt } from './project.ts';

const UNRESOLVED =
  /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?((?:@[\w.-]+\/)?\w[\w.-]*)/g;
const NO_PROGRAM = /^\S*sh: (?:(?:line )?\d+: )?([\w.-]+): (?:command )?not found/m;
const SHELL_NOT_FOUND = 127;

/** Throws if a command failed for want of an install, which no edit to the code would mend. */
export function requireInstalled(site: Site, { code, output }: Exit): void {
  if (code === 0 || isPlugAndPlay(site)) return;
  requireNodeModules(site);

  const install = installCommand(site);
  const seen = new Set<string>();
  for (const block of readBlocks(output)) {
    const program = code === SHELL_NOT_FOUND || code === 1 ? NO_PROGRAM.exec(block)?.[1] : undefined;
    if (program && (code === SHELL_NOT_FOUND || isAbsent(site, program))) {
      const next = isDeclared(site, program) ? install : `install ${program}, or run \`${install}\``;
      throw new EnvironmentError(`${program} is not installed`, next);
    }
    for (const [, name = ''] of block.matchAll(UNRESOLVED)) {
      if (!seen.has(name) && isAbsent(site, name))
        throw new EnvironmentError(`${name} is declared but not installed`, install);
      seen.add(name);
    }
  }
}

export function requireNodeModules(site: Site): void {
  const declares = foldersUp(site).some((folder) => dependenciesOf(manifestAt(folder)).length > 0);
  if (declares && !findUp(site, 'node_modules') && !isPlugAndPlay(site)) {
    throw new EnvironmentError("the project's dependencies are not installed", installCommand(site));
  }
}

function isAbsent(site: Site, name: string): boolean {
  return isDeclared(site, name) && !findUp(site, join('node_modules', name));
}
