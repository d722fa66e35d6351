import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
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

/** Installs one of this package's tools with only what it needs, since every scratch copy gets all of it. */
export function installTool(root, tool) {
  const { packages } = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package-lock.json'), 'utf8'));
  const folders = new Set([`node_modules/${tool}`]);
  for (const folder of folders) {
    const inside = Object.keys(packages).filter((path) => `${path}/`.startsWith(`${folder}/`));
    for (const { dependencies, optionalDependencies } of inside.map((path) => packages[path]))
      for (const name of Object.keys({ ...dependencies, ...optionalDependencies }))
        if (existsSync(join(PACKAGE_ROOT, 'node_modules', name))) folders.add(`node_modules/${name}`);
  }
  const launchers = Object.keys(packages[`node_modules/${tool}`].bin).map(
    (name) => `node_modules/.bin/${name}`,
  );
  for (const path of [...folders, ...launchers]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    execFileSync('cp', ['-RP', join(PACKAGE_ROOT, path), join(root, path)]);
  }
}

export function failures(observation) {
  return observation.report.tests.filter((test) => test.status === 'failed');
}

/** `file:line rule` for each finding of an observation. */
export function places(observation) {
  return observation.report.findings.map(({ file, line, rule }) => `${file}:${line} ${rule}`).sort();
}
