import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { tolerating } from '../core/errors.ts';
import { isWithin, listFolder, resolveLinks, UNREACHABLE } from '../os/files.ts';
import { readRange } from '../os/lines.ts';

const SYSTEM_FOLDER =
  /^(\/private)?\/(usr(?!\/(src|local\/var)\/)|s?bin|lib\w*|etc|dev(?!\/shm\/)|proc|sys|nix|snap|System|Library|Applications|opt\/homebrew(?!\/var\/))(\/|$)/;
/** How ELF and Mach-O files begin. */
const PROGRAM_MAGIC = ['7f454c46', 'cffaedfe', 'cafebabe'];

export function isVirtualenv(folder: string): boolean {
  return existsSync(join(folder, 'pyvenv.cfg')) && !isCommonFolder(folder);
}

/** The virtualenv that is, or holds, this path. */
export function findVirtualenv(path: string): string | undefined {
  if (path === dirname(path)) return undefined;
  return isVirtualenv(path) ? path : findVirtualenv(dirname(path));
}

export function holdsPackages(folder: string): boolean {
  return (
    basename(folder) === 'node_modules' || isVirtualenv(folder) || existsSync(join(folder, 'conda-meta'))
  );
}

/** The home folder, a temporary folder or one above them, which hold the things of every program. */
export function isCommonFolder(path: string): boolean {
  return [homedir(), tmpdir(), '/tmp', '/var/tmp', '/home'].some((folder) =>
    isWithin(path, resolveLinks(folder)),
  );
}

/** What is the machine's and not the person's work: it is used where it is, and most of it works only there. */
export function isSystemPath(path: string): boolean {
  if (SYSTEM_FOLDER.test(path)) return true;
  const stats = tolerating(UNREACHABLE, () => statSync(path));
  if (!stats) return false;
  if (stats.uid !== process.getuid?.() && !isWritable(path)) return true;
  if (!stats.isDirectory()) return !stats.isFile() || isCompiledProgram(path);
  return isToolchain(basename(path) === 'bin' ? dirname(path) : path);
}

function isWritable(path: string): boolean {
  return tolerating([...UNREACHABLE, 'EROFS'], () => accessSync(path, constants.W_OK) ?? true) === true;
}

function isToolchain(folder: string): boolean {
  if (existsSync(join(folder, 'package.json'))) return false;
  const programs = existsSync(join(folder, 'lib')) ? 'bin' : 'platform-tools';
  const entries = tolerating(UNREACHABLE, () => listFolder(join(folder, programs))) ?? [];
  return entries.some((entry) => entry.isFile() && isCompiledProgram(join(folder, programs, entry.name)));
}

function isCompiledProgram(file: string): boolean {
  return PROGRAM_MAGIC.includes(tolerating(UNREACHABLE, () => readRange(file, 0, 4).toString('hex')) ?? '');
}
