import { join, relative } from 'node:path';
import type { TestResult } from '../../core/check-result.ts';
import { isWithin, packagePath, readText } from '../../os/files.ts';
import type { Job } from '../runner.ts';

/** The files that `go` indexes by their size and time. */
export const GO_SOURCE = /\.(?:go|[chmsSfF]|cc|cpp|cxx|hh|hpp|hxx|sx|for|f90|swig|swigcxx|syso)$|\/go\.\w+$/;

/** Each of these leaves a package's result to its own files and those of its imports. */
const PLAIN_FLAG =
  /^--?(?:v|race|short|cover|failfast|trimpath|fullpath|json|(?:count|timeout|parallel|p|cpu|run|skip|shuffle|covermode|vet|tags|mod)=.*)$/;
const TAKES_A_VALUE = /^--?(?:count|timeout|parallel|p|cpu|run|skip|shuffle|covermode|vet|tags|mod)$/;
const CHOOSES_FILES = /^--?(?:race$|tags=|mod=)/;
const LISTING = [
  '.ImportPath',
  '.Dir',
  '.DepOnly',
  'join .GoFiles "/"',
  'join .CgoFiles "/"',
  'join .Deps "|"',
]
  .map((field) => `{{${field}}}`)
  .join('\t');

/** The folder of a test's package, from the root. */
export function packageOf({ id, name }: TestResult): string {
  return name !== undefined && id.startsWith(name) ? '.' : id.replace(/::.*/s, '');
}

export function hasPlainFlags(args: readonly string[]): boolean {
  return joinValues(args).every((arg) => PLAIN_FLAG.test(arg) || /^\.(?:\/|$)/.test(arg));
}

function joinValues(args: readonly string[]): string[] {
  return args.flatMap((arg, at) => {
    if (TAKES_A_VALUE.test(args[at - 1] ?? '')) return [];
    return TAKES_A_VALUE.test(arg) ? `${arg}=${args[at + 1]}` : arg;
  });
}

/**
 * One `go` builds every package, so it is asked which source each is made from. Gives the flags with which a
 * test program's reads count for its own package alone.
 */
export async function declarePackages(job: Job, patterns: readonly string[]): Promise<string[]> {
  const { trace, root, parts, check, env } = job;
  const script = packagePath('assets/go/own-package.sh');
  const isPlain = hasPlainFlags([...check.args, ...(env.GOFLAGS?.split(' ').filter(Boolean) ?? [])]);
  if (!trace || !isPlain || /["\n]/.test(script + root)) return [];
  const flags = joinValues(check.args).filter((arg) => CHOOSES_FILES.test(arg));
  const argv = [
    'go',
    'list',
    '-e',
    '-buildvcs=false',
    '-deps',
    '-test',
    '-f',
    LISTING,
    ...flags,
    ...patterns,
  ];
  const { code, output } = await job.exec(argv, { splitStdout: true, quiet: true });
  if (code !== 0) return [];

  const rows = (readText(output) ?? '').split('\n').map((line) => {
    const [importPath = '', folder = '', depOnly, go = '', cgo = '', deps = ''] = line.split('\t');
    const names = importPath.endsWith('.test') ? [] : `${go}/${cgo}`.split('/').filter(Boolean);
    const files = folder && isWithin(root, folder) ? names.map((name) => join(folder, name)) : [];
    return { importPath, folder, isTested: depOnly === 'false', files, deps: deps.split('|') };
  });
  const filesOf = new Map(rows.map(({ importPath, files }) => [importPath, files]));
  const sources = new Map<string, string[]>();
  for (const { folder, files, deps } of rows.filter(({ isTested, folder }) => isTested && folder)) {
    const part = relative(root, folder) || '.';
    sources.set(part, [
      ...(sources.get(part) ?? []),
      ...files,
      ...deps.flatMap((dep) => filesOf.get(dep) ?? []),
    ]);
  }
  for (const [part, files] of sources)
    trace.declare(part, [...new Set(files)], parts?.includes(part) ?? true);
  return [`-exec=sh "${script}" "${root}"`];
}
