// Imports go down the list of rooms, never up; the model does no I/O, and only system/ starts a process.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';

const ROOMS = [
  'cli',
  'ui',
  'workflow',
  'checks',
  'providers',
  'workspace',
  'store',
  'graph',
  'model',
  'system',
];
const STRANGERS = { checks: ['providers'], model: ['system'], ui: ['system', 'store', 'workspace'] };

function complaintAbout(room, file, specifier) {
  if (/^(execa|node:child_process)$/.test(specifier) && room !== 'system')
    return 'only system/ starts a process';
  if (/^node:(fs|os|net)/.test(specifier) && ['model', 'ui', 'graph'].includes(room))
    return `${room}/ does no I/O`;
  if (!specifier.startsWith('.')) return undefined;
  const [target] = relative('src', join(dirname(file), specifier)).split('/');
  if (STRANGERS[room]?.includes(target)) return `${room}/ knows nothing of ${target}/`;
  return target !== '..' && ROOMS.indexOf(target) < ROOMS.indexOf(room)
    ? `${target}/ is above ${room}/`
    : undefined;
}

for (const name of readdirSync('src', { recursive: true }).filter((path) => path.endsWith('.ts'))) {
  const file = join('src', name);
  for (const { fileName } of ts.preProcessFile(readFileSync(file, 'utf8')).importedFiles) {
    const complaint = complaintAbout(name.split('/')[0], file, fileName);
    if (!complaint) continue;
    console.error(`${file} imports ${fileName}: ${complaint}`);
    process.exitCode = 1;
  }
}
