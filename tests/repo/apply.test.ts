import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { mapInTurn } from '../../src/core/collections.ts';
import { applyPatch, findConflicts } from '../../src/repo/apply.ts';
import { isSameEntry, storeDiskEntry } from '../../src/repo/disk.ts';
import { reversed, writePatch } from '../../src/repo/patches.ts';
import { locateWorkspace } from '../../src/repo/workspace.ts';
import { contentsOf } from '../support/disk.ts';
import { temporaryFolder } from '../support/folders.ts';
import { SEEDED } from '../support/formats.ts';
import { project } from '../support/project.ts';

/** Several are folders of others, so that a file can take a folder's place. */
const PATHS = ['a', 'a/b', 'a/b/c', 'd/é "x"', '-rf', 'new\nline', '*'];
const entries = fc.record({
  kind: fc.constantFrom('file', 'file', 'executable', 'link'),
  bytes: fc.constantFrom('', 'one\n', 'one\r\n', '\0\xff'),
});
const trees = fc.dictionary(fc.constantFrom(...PATHS), entries, { maxKeys: 4 }).map((tree) => {
  const isAFolder = (path) => Object.keys(tree).some((other) => other.startsWith(`${path}/`));
  return Object.entries(tree).filter(([path]) => !isAFolder(path));
});

function plant(root, tree) {
  for (const name of fs.readdirSync(root)) fs.rmSync(join(root, name), { recursive: true });
  for (const [path, { kind, bytes }] of tree) {
    const file = join(root, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    if (kind === 'link') fs.symlinkSync(`target-${bytes.length}`, file);
    else fs.writeFileSync(file, Buffer.from(bytes, 'latin1'), { mode: kind === 'file' ? 0o666 : 0o777 });
  }
}

/** A workspace whose home is elsewhere, and the means to change it into the folder `wanted`. */
async function bench() {
  const { root, outside } = project({}, { repository: false });
  vi.stubEnv('TMPDIR', outside);
  onTestFinished(() => vi.unstubAllEnvs());
  const workspace = await locateWorkspace(root, join(outside, 'home'));
  const wanted = temporaryFolder();
  const witness = join(outside, 'witness');
  return {
    workspace,
    root,
    wanted,
    apply: (patch) => applyPatch(workspace, patch, witness, () => fs.appendFileSync(witness, '.')),
    async patchToWanted() {
      const changes = await mapInTurn(PATHS, async (path) => {
        return {
          path,
          before: await storeDiskEntry(workspace, root, path),
          after: await storeDiskEntry(workspace, wanted, path),
        };
      });
      return writePatch(
        workspace,
        changes.filter(({ before, after }) => !isSameEntry(before, after)),
      );
    },
  };
}

/** Makes one rename into `root` fail, once `successes` have gone through. */
function failRename(root, successes) {
  const rename = fs.renameSync;
  let count = 0;
  const spy = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (to.startsWith(`${root}/`) && count++ === successes) throw new Error('the disk failed');
    rename(from, to);
  });
  syncBuiltinESMExports();
  return () => {
    spy.mockRestore();
    syncBuiltinESMExports();
  };
}

test('a patch goes in whole or not at all, and undoing it gives back the bytes, modes and folders', async () => {
  const { workspace, root, wanted, apply, patchToWanted } = await bench();
  const property = fc.asyncProperty(trees, trees, fc.nat(2), async (before, after, successes) => {
    plant(root, before);
    plant(wanted, after);
    const original = contentsOf(root);
    const patch = await patchToWanted();
    expect(findConflicts(workspace, patch)).toEqual([]);

    const mend = failRename(root, successes);
    try {
      await apply(patch);
    } catch (error) {
      expect([error.message, contentsOf(root)]).toEqual(['the disk failed', original]);
      await apply(patch);
    } finally {
      mend();
    }
    expect(contentsOf(root)).toEqual(contentsOf(wanted));

    await apply(reversed(patch));
    expect(contentsOf(root)).toEqual(original);
  });
  await fc.assert(property, { ...SEEDED, numRuns: 30 });
});

test("empty folders make way for a file, a user's file does not, and private permissions stay", async () => {
  const { workspace, root, wanted, apply, patchToWanted } = await bench();
  plant(root, [['*', { kind: 'file', bytes: 'old' }]]);
  plant(
    wanted,
    ['a', '*'].map((path) => [path, { kind: 'file', bytes: 'new' }]),
  );
  fs.chmodSync(join(root, '*'), 0o600);
  const patch = await patchToWanted();

  fs.mkdirSync(join(root, 'a/b/empty'), { recursive: true });
  fs.writeFileSync(join(root, 'a/b/mine'), '');
  expect(findConflicts(workspace, patch)).toEqual(['a/b/mine']);

  fs.rmSync(join(root, 'a/b/mine'));
  await apply(patch);
  expect(contentsOf(root)).toEqual({ a: contentsOf(wanted).a, '*': '600 new' });
});
