import { expect } from 'vitest';

/** An edit that replaces text which must be there. */
export function swap(find, replace) {
  return (text) => {
    expect(text).toMatch(find);
    return text.replace(find, () => replace);
  };
}

export function append(more) {
  return (text) => text + more;
}

/** Writes each file: its text, `null` to delete it, or a function of the text that it has. */
function change(repo, edits) {
  for (const [path, edit] of Object.entries(edits))
    repo.write({ [path]: typeof edit === 'function' ? edit(repo.read(path)) : edit });
}

/**
 * Judges each change by itself, as a person's uncommitted work on the project's last commit. A case is
 * `[edits, ...losses]`, each loss as `cause id`; with none, the change must be green.
 */
export async function expectLosses(repo, cases) {
  for (const [name, [edits, ...losses]] of Object.entries(cases)) {
    change(repo, edits);
    const { code, json, stderr } = await repo.run('verify --yes --json');
    expect
      .soft({ code, losses: lossesIn(json) }, `${name}\n${stderr}`)
      .toEqual({ code: losses.length > 0 ? 3 : 0, losses });
    repo.git('checkout', '--quiet', '.');
    repo.git('clean', '--quiet', '-fd');
  }
}

export function lossesIn({ gates = [] }) {
  return gates.flatMap(({ weakened }) => weakened.map(({ cause, id }) => `${cause} ${id}`)).sort();
}

export function configOf(checks, more = {}) {
  return { 'b3ubot.yaml': JSON.stringify({ checks, ...more }) };
}
