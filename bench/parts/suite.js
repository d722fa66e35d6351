import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { keptFolder, writeFiles } from '../folder.js';
import { b3ubot, race } from '../measure.js';
import { pythonPrefix, VERSIONS } from '../peers.js';
import { commitAll } from '../repositories.js';
import { against, table } from '../table.js';

const TARGET = 1.05;
/** About ten seconds of NetworkX's own tests. */
const TESTS = ['classes', 'readwrite'].map((folder) => `networkx/${folder}`);

export function suite() {
  const python = pythonPrefix();
  if (!python) return 'The real suite was not run: it needs micromamba.';
  const cwd = keptFolder(`networkx-${VERSIONS.networkx}`, (folder) => {
    const installed = join(python, 'lib/python3.12/site-packages/networkx');
    cpSync(installed, join(folder, 'networkx'), { recursive: true });
    writeFiles(folder, {
      '.gitignore': '__pycache__\n.pytest_cache\n',
      'b3ubot.yaml': { checks: { tests: { tier: 'T1', use: 'pytest', args: TESTS } } },
    });
    commitAll(folder);
  });

  const shared = {
    env: { PATH: `${python}/bin:${process.env.PATH}` },
    before: () => appendFileSync(join(cwd, 'networkx/classes/graph.py'), '# An edit.\n'),
  };
  const { bare, checked } = race(
    {
      bare: { ...shared, argv: [join(python, 'bin/python3'), '-m', 'pytest', ...TESTS] },
      checked: { ...shared, argv: b3ubot('check --json'), says: /"verdict":"pass"[^{}]*"cached":false/ },
    },
    { cwd, rounds: 11 },
  );
  return table(`Tests of NetworkX ${VERSIONS.networkx}, after an edit to its source`, [
    ['`python -m pytest`, s', '`check`, s', 'Ratio'],
    [(bare / 1000).toFixed(2), (checked / 1000).toFixed(2), against(checked / bare, TARGET, 2)],
  ]);
}
