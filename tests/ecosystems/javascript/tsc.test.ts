import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tsc } from '../../../src/ecosystems/javascript/tsc.ts';
import { nodeProject, places } from '../../support/javascript.ts';
import { observeIn } from '../../support/observe.ts';

const compilerOptions = { composite: true, outDir: 'dist', types: [], lib: ['es5'], skipLibCheck: true };

test('checks each reference against unbuilt sources, and writes nothing', async () => {
  const root = nodeProject({
    'tsconfig.json': '{ "files": [], /* all */ "references": [{ "path": "app" }] }',
    'app/tsconfig.json': { compilerOptions, references: [{ path: '../core' }] },
    'app/main.ts': "import { one } from '../core/one';\nexport const text: string = one;",
    'core/tsconfig.json': { compilerOptions: { ...compilerOptions, emitDeclarationOnly: true } },
    'core/one.ts': 'export const one = 1;\n\nmissing();',
  });
  expect(places(await observeIn(root, tsc))).toEqual(['app/main.ts:2 TS2322', 'core/one.ts:3 TS2304']);
  expect(['app', 'core'].flatMap((folder) => readdirSync(`${root}/${folder}`))).toHaveLength(4);
});

test("takes the project and the flags of the project's own script", async () => {
  const root = nodeProject({
    'package.json': { scripts: { build: 'tsc', typecheck: 'tsc -p strict.json --noImplicitAny --watch' } },
    'strict.json': { compilerOptions, files: ['a.ts'] },
    'a.ts': 'export function f(a) {}',
    'other.ts': 'missing();',
  });
  expect(places(await observeIn(root, tsc))).toEqual(['a.ts:1 TS7006']);
});
