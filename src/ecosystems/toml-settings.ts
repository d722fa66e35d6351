import type { ByTopic } from '../verify/guard/topics.ts';
import { copyKeys, isTable, type Table } from './merge.ts';

export const PYPROJECT_KEYS: ByTopic<string> = {
  python: ['tool.pytest', 'tool.coverage', 'project.entry-points.pytest11', 'tool.poetry.plugins.pytest11'],
  ruff: ['tool.ruff'],
  mypy: ['tool.mypy'],
  other_suite: ['tool.tox', 'tool.hatch.envs', 'tool.poe', 'tool.pdm.scripts'],
  other_checker: ['tool.pyright', 'tool.pylint', 'tool.black', 'tool.isort', 'tool.flake8'],
};

const TARGET_SWITCHES = ['test', 'doctest', 'harness'];
const CARGO_KEYS = [
  ...['test', 'package.autotests', 'workspace.default-members', 'lints', 'workspace.lints', 'profile.test'],
  ...['profile.dev.debug-assertions', 'profile.dev.overflow-checks'],
  ...TARGET_SWITCHES.map((name) => `lib.${name}`),
];

export function graftPyproject(keys: readonly string[]) {
  return (before: string, after: string): Promise<string | undefined> =>
    graftToml(before, after, (reference, manifest) => copyKeys(reference, manifest, keys.map(dotted)));
}

export function graftCargoToml(before: string, after: string): Promise<string | undefined> {
  return graftToml(before, after, (reference, manifest) => {
    const switched = ['bin', 'example'].flatMap((kind) =>
      targets(manifest, kind).map((target) => {
        const earlier = targets(reference, kind).find(({ name }) => name === target.name);
        return copyKeys(earlier ?? {}, target, TARGET_SWITCHES.map(dotted));
      }),
    );
    return copyKeys(reference, manifest, CARGO_KEYS.map(dotted)) || switched.includes(true);
  });
}

async function graftToml(
  before: string,
  after: string,
  restore: (reference: Table, manifest: Table) => boolean,
): Promise<string | undefined> {
  const { parse, stringify } = await import('smol-toml');
  const manifest = parse(after);
  return restore(parse(before), manifest) ? `${stringify(manifest)}\n` : undefined;
}

function targets(manifest: Table, kind: string): Table[] {
  const listed = manifest[kind];
  return Array.isArray(listed) ? listed.filter(isTable) : [];
}

function dotted(key: string): string[] {
  return key.split('.');
}
