import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT, temporaryFolder } from './folders.ts';

/** A project that has this package's own tools installed. Objects are written as JSON. */
export function nodeProject(files) {
  const texts = Object.entries(files).map(([name, content]) => [
    name,
    typeof content === 'string' ? content : JSON.stringify(content),
  ]);
  const root = temporaryFolder(Object.fromEntries(texts));
  symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(root, 'node_modules'));
  return root;
}

export function failures(observation) {
  return observation.report.tests.filter((test) => test.status === 'failed');
}

/** `file:line rule` for each finding of an observation. */
export function places(observation) {
  return observation.report.findings.map(({ file, line, rule }) => `${file}:${line} ${rule}`).sort();
}
