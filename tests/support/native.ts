import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { checkEnvironment } from '../../src/verify/executor/environment.ts';
import { writeFiles } from './folders.ts';

/** The environment of a check, with every toolchain kept off the network. */
export const OFFLINE = {
  ...checkEnvironment(process.env, []),
  CARGO_NET_OFFLINE: 'true',
  RUSTUP_AUTO_INSTALL: '0',
  GOPROXY: 'off',
  GOTOOLCHAIN: 'local',
};

/** Writes a file as `cp -p` would: with a date from before any build. */
export function writeBackdated(root, name, content) {
  writeFiles(root, { [name]: content });
  utimesSync(join(root, name), 1e9, 1e9);
}

export function folderOf(files) {
  return { paths: Object.keys(files), read: (path) => files[path] };
}

export function testNamed(observation, id) {
  return observation.report.tests.find((test) => test.id === id);
}
