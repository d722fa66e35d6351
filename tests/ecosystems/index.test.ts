import { expect, test } from 'vitest';
import { BUILT_IN_NAMES, builtInTier, defineCheck } from '../../src/core/check.ts';
import { collect, toolsFor } from '../../src/ecosystems/index.ts';
import { RUNNERS } from '../../src/ecosystems/runners.ts';

test('each built-in check has one runner, and no runner lacks a name', () => {
  const names = [...collect(({ runners = {} }) => Object.keys(runners)), 'ledger_roundtrip', 'lockfile'];
  expect(names.sort()).toEqual([...BUILT_IN_NAMES].sort());
});

test('each check that can be detected has a tool, so that the guard knows its test side', () => {
  const detectable = BUILT_IN_NAMES.filter((use) => RUNNERS[use].detect);
  const unguarded = detectable.filter(
    (use) => toolsFor(defineCheck({ name: use, tier: builtInTier(use), use })).length === 0,
  );
  expect(unguarded).toEqual([]);
});
