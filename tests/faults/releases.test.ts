import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readConversation } from '../../src/hooks/conversation-store.ts';
import { homeFor } from '../../src/store/home.ts';
import { PACKAGE_ROOT } from '../support/folders.ts';
import { project } from '../support/project.ts';

const RELEASES = join(PACKAGE_ROOT, 'tests/fixtures/releases');
const versions = readdirSync(RELEASES).filter((name) => /^\d/.test(name));

test.each(versions)(
  'what release %s wrote is read, and its open unit goes on to the end',
  async (version) => {
    const repo = project();
    cpSync(join(RELEASES, version, 'project'), repo.root, { recursive: true });
    cpSync(join(RELEASES, version, 'home'), repo.home, { recursive: true });
    const rows = repo.rows();

    expect((await repo.run('status --json')).json).toMatchObject({
      unit: 'U2',
      state: 'VERIFYING',
      passes: 1,
    });
    expect((await repo.run('report U1 --json')).json).toMatchObject({ state: 'CLOSED', repairs: 1 });
    expect((await repo.run('log U1 --json')).json.rows).toHaveLength(2);
    expect(readConversation(homeFor(repo.root, join(repo.root, '.git')), 'one')).toMatchObject({
      branch: 'main',
    });

    repo.script({
      'repair-1': { files: { '2.txt': '42\n' } },
      'review-1': { text: '{"verdict": "pass", "reasons": []}' },
    });
    expect((await repo.run('run --yes --provider mock --json')).json).toMatchObject({
      unit: 'U2',
      state: 'CLOSED',
    });
    expect(await repo.run('audit')).toMatchObject({ code: 0 });
    expect(repo.rows().slice(0, rows.length)).toEqual(rows);
    expect(repo.rows('landed').map(({ uow }) => uow)).toEqual(['U1', 'U2']);
  },
);
