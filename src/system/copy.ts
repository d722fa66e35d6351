import { inNewFolder } from './files.ts';

/** Copies a file or folder with its links, modes and times. `cp` is several times faster than `fs.cp`. */
export async function copyVerbatim(from: string, to: string): Promise<void> {
  const { execa } = await import('execa');
  await execa('cp', ['-a', from, inNewFolder(to)]);
}
