import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import { maskFor, secretValues } from '../model/secrets.ts';
import { listFolder, readText } from '../system/files.ts';
import { ignoredIn } from './scratch/ignored.ts';
import type { Workspace } from './workspace.ts';

const ENV_FILE = /^\.env(?!.*\.(example|sample|template|dist)$)/;

/** Hides the secrets of the user's shell and of the workspace's `.env` files, which are read on first use. */
export function maskOf(workspace: Workspace, shell: NodeJS.ProcessEnv): (text: string) => string {
  let mask: ((text: string) => string) | undefined;
  return (text) => {
    mask ??= maskFor([shell, ...envFilesIn(workspace)].flatMap(secretValues));
    return mask(text);
  };
}

function envFilesIn(workspace: Workspace): Record<string, string | undefined>[] {
  const paths = [
    ...listFolder(workspace.root).map(({ name }) => name),
    ...ignoredIn(workspace).map(({ path }) => path),
  ];
  return [...new Set(paths)]
    .filter((path) => ENV_FILE.test(basename(path)))
    .map((path) => ({ ...parseEnv((readText(join(workspace.root, path)) ?? '').replace(/^\uFEFF/, '')) }));
}
