import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { keptFolder, writeFiles } from './folder.js';

export const VERSIONS = {
  wireit: '0.15.0',
  turbo: '2.11.14',
  lefthook: '2.3.3',
  'pre-commit': '4.7.0',
  networkx: '3.7',
};

const QUIET = { stdio: ['ignore', 'ignore', 'inherit'] };

/** The `node_modules` that holds wireit, turbo and lefthook. */
export function npmPeers() {
  const { wireit, turbo, lefthook } = VERSIONS;
  const folder = keptFolder(`wireit-${wireit}-turbo-${turbo}-lefthook-${lefthook}`, (cwd) => {
    writeFiles(cwd, { 'package.json': { private: true, dependencies: { wireit, turbo, lefthook } } });
    execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd, ...QUIET });
  });
  return join(folder, 'node_modules');
}

/** A Python with pre-commit, pytest and NetworkX from conda-forge, or `undefined` without micromamba. */
export function pythonPrefix() {
  const packages = ['pre-commit', 'networkx'].map((name) => `${name}=${VERSIONS[name]}`);
  try {
    return keptFolder(packages.join('-').replaceAll('=', '-'), (prefix) => {
      const flags = ['--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge'];
      execFileSync('micromamba', ['create', ...flags, 'python=3.12', 'pytest', ...packages], QUIET);
    });
  } catch (error) {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  }
}
