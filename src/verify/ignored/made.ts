import { posix } from 'node:path';
import { isSourceFile, isTestFile } from '../../ecosystems/file-names.ts';
import { collect } from '../../ecosystems/index.ts';
import { foldersToRoot } from '../../ecosystems/paths.ts';

const MADE_NAME =
  /(?:^|\/)(?:_*generated_*|coverage|htmlcov)\/|[._-](?:generated|gen|min|bundle|pb|pb2(?:_grpc)?)\.\w+$|(?:^|\/)(?:_version\.py|[\w-]*env\.d\.ts)$/;
const MADE_HEADER =
  /@generated|\b(?:auto-?)?generated (?:by|from|with|file|code|automatically)\b|\bauto-?generated\b|do not edit/i;
const MANIFESTS = collect(({ projects }) => projects?.manifests);

interface TreeLookup {
  has(path: string): boolean;
  read(path: string): string | undefined;
}

/** Whether an ignored file's name, place or text shows that it is built, generated or copied from a template. */
export function looksMade(path: string, tree: TreeLookup, readIgnored: TreeLookup['read']): boolean {
  if (MADE_NAME.test(path) || foldersToRoot(path).some((folder) => isBuildFolder(folder, tree))) return true;
  const { dir, name, ext } = posix.parse(path.replace(/\.d\.ts$/, '.js'));
  const origins = [
    ...['example', 'sample', 'template', 'dist', 'in'].flatMap((mark) => [
      `${name}.${mark}${ext}`,
      `${name}${ext}.${mark}`,
    ]),
    ...['.ts', '.tsx', '.mts', '.coffee', '.pyx', '.proto', '.y', '.pegjs', '.peggy'].map(
      (ending) => name + ending,
    ),
  ];
  if (origins.some((origin) => tree.has(posix.join(dir, origin)))) return true;
  const text = readIgnored(path) ?? '';
  return MADE_HEADER.test(text.slice(0, 600)) || /^\/\/# sourceMappingURL=/m.test(text);
}

/** Only beside a manifest: `src/lib` and `src/build` are what a rule for the package's own output catches by mistake. */
function isBuildFolder(folder: string, { has, read }: TreeLookup): boolean {
  const { dir, base } = posix.parse(folder);
  if (has(folder) || (dir !== '' && !MANIFESTS.some((name) => has(posix.join(dir, name))))) return false;
  if (/^(?:dist|out|target|_build)(?:[-_.]\w+)?$/.test(base)) return true;
  const isBuilt = /"(?:pre|post)?(?:build|compile|bundle|prepare)[^"]*"\s*:/.test(
    read(posix.join(dir, 'package.json')) ?? '',
  );
  const isPackaged =
    base === 'build' && ['setup.py', 'CMakeLists.txt'].some((name) => has(posix.join(dir, name)));
  return isPackaged || (isBuilt && /^(?:build|lib|es|esm|cjs|umd|types)$/.test(base));
}

const WRITES_FILES =
  /\bwrite_?(?:file|text|bytes)|outputFile|createWriteStream|copy_?file|os\.Create|fs::write|File::create|\bopen\(.*["']w/i;
const IMPORTS =
  /^\s*(?:import|from)\b.*|\b(?:require|from|import|include(?:_str|_bytes)?!)\s*\(?\s*["'][^"']*["']|go:embed.*/g;
const NAMES_OUTPUT =
  /(?<![a-z])(?:gen|generate\w*|codegen|out|out(?:put|dir|file)\w*|\w+_out|dest\w*|cp|tee|curl|wget|babel|swc|version.file|write.to)(?![a-z])|\s-[od]\s|[^=-]>|^[^\s:"']+\s*:(?!\s*["'[])/i;

/** Whether a tracked script or setting writes this ignored file, or into this ignored folder. */
export function makes(maker: string, text: string, place: string, isFile: boolean): boolean {
  const name = posix.basename(place);
  const isCode = isSourceFile(maker) && !/\.(?:ba)?sh$/.test(maker);
  const writesFiles = isCode && !isTestFile(maker) && WRITES_FILES.test(text);
  const leadsThere = (word: string): boolean =>
    foldersToRoot(maker).some((folder) => posix.join(folder, word, '.') === place);
  return text.split('\n').some((whole) => {
    const line = whole.includes(name) ? whole.replace(IMPORTS, '') : '';
    if (!line.includes(name)) return false;
    // Code builds a path from parts, as in `join(root, 'src', 'table.js')`.
    const joined = line.replace(/["']\s*[,/]\s*["']/g, '/');
    const words = [...`${line} ${joined}`.matchAll(/[\w.@/-]+/g)].map(([word]) => word);
    const isNamed = words.some(leadsThere);
    if (writesFiles) return isNamed || (isFile && words.some((word) => posix.basename(word) === name));
    const isSetting = !isCode || /config\.\w+$|^setup\.py$/.test(maker) || line.startsWith('//go:generate');
    return isSetting && isNamed && NAMES_OUTPUT.test(line);
  });
}
