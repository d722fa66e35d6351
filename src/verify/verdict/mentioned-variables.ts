import type { Workspace } from '../../repo/workspace.ts';

export interface Mention {
  name: string;
  /** The first file that names it. */
  file: string;
}

/** Which of these variables a tree's text files name. */
export function findMentionedVariables(
  { git }: Workspace,
  tree: string,
  names: readonly string[],
): Mention[] {
  const sought = names.filter((name) => /^\w+$/.test(name)).sort();
  if (sought.length === 0) return [];
  const format = ['--no-color', '--no-line-number', '--no-column', '-z'];
  const search = ['-I', '-w', '-F', ...sought.flatMap((name) => ['-e', name])];
  const output = git.lookUp(['grep', ...format, ...search, tree], { mayFindNothing: true }).toString();
  const lines = output.split('\n').map((line) => line.split('\0'));
  return sought.flatMap((name) => {
    const use = usePattern(name);
    const [place] = lines.find(([, text = '']) => use.test(text)) ?? [];
    return place ? { name, file: place.slice(tree.length + 1) } : [];
  });
}

/** A plain word such as PORT counts only where it is read or set as a variable. */
function usePattern(name: string): RegExp {
  const before = name.includes('_')
    ? '\\b'
    : `(?:(?:env|Env|ENV)\\S{0,12}\\b|\\$\\{?|^(?:export )?(?=\\w+=))`;
  return new RegExp(`${before}${name}\\b`);
}
