// A folder imports only from the rows below its own, no import runs in a circle, and only os/ starts a process.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

const ROWS = [
  ['cli'],
  ['hooks', 'queue', 'reports', 'setup'],
  ['units'],
  ['review'],
  ['verify', 'providers'],
  ['session'],
  ['ecosystems'],
  ['repo', 'syntax'],
  ['store', 'graph'],
  ['os'],
  ['core'],
];

const folderOf = (file) => file.split('/')[1];
const rowOf = (file) => ROWS.findIndex((row) => row.includes(folderOf(file)));

function complain(message) {
  console.error(message);
  process.exitCode = 1;
}

/** Checks a file's imports, those of types and the lazy ones too, and gives the source files among them. */
function checkImports(file) {
  const specifiers = ts
    .preProcessFile(readFileSync(file, 'utf8'))
    .importedFiles.map(({ fileName }) => fileName);
  if (folderOf(file) !== 'os' && specifiers.some((name) => /^(execa|node:child_process)$/.test(name)))
    complain(`${file}: only os/ starts a process`);
  if (folderOf(file) === 'core' && specifiers.some((name) => /^node:(fs|os|net)/.test(name)))
    complain(`${file}: core/ does no I/O`);
  const sources = specifiers
    .filter((name) => /^\..*\.ts$/.test(name))
    .map((name) => join(dirname(file), name));
  for (const source of sources) {
    if (folderOf(source) !== folderOf(file) && rowOf(source) <= rowOf(file))
      complain(`${file} imports ${source}, which is not below ${folderOf(file)}/`);
  }
  return sources;
}

const files = readdirSync('src', { recursive: true }).flatMap((name) =>
  name.endsWith('.ts') ? join('src', name) : [],
);
const imports = new Map(files.map((file) => [file, checkImports(file)]));
const visited = new Set();

function findCircles(file, trail) {
  if (trail.includes(file))
    complain(`an import circle: ${[...trail.slice(trail.indexOf(file)), file].join(' > ')}`);
  if (visited.has(file)) return;
  visited.add(file);
  for (const source of imports.get(file) ?? []) findCircles(source, [...trail, file]);
}

for (const file of files) findCircles(file, []);
