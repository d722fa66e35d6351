import { isDeepStrictEqual } from 'node:util';
import type { SettingsTable } from '../parse.ts';
import { isTable } from '../parse.ts';
import { asList } from './command.ts';

const MOST_ENTRIES = 256;
/** What a laptop is unlikely to have, or what CI runs only to look ahead. */
const UNUSUAL =
  /nightly|beta|canary|head|dev\b|pypy|jruby|truffle|experimental":true|lowest|minimal|musl|cross":true|wasm|i686|\barm|riscv|\dt"/i;

/** GitHub's rules for `include` and `exclude`. */
export function expandMatrix({ include, exclude, ...axes }: SettingsTable): SettingsTable[] {
  const fits = (entry: SettingsTable, part: SettingsTable, keys = Object.keys(part)): boolean =>
    keys.every((key) => isDeepStrictEqual(entry[key], part[key]));
  const product = Object.entries(axes).reduce<SettingsTable[]>(
    (entries, [key, values]) =>
      entries
        .flatMap((entry) => [values].flat().map((value) => ({ ...entry, [key]: value })))
        .slice(0, MOST_ENTRIES),
    Object.keys(axes).length > 0 ? [{}] : [],
  );
  const originals = product.filter(
    (entry) =>
      !asList(exclude)
        .filter(isTable)
        .some((part) => fits(entry, part)),
  );
  const added = asList(include)
    .filter(isTable)
    .filter((extra) => {
      const extended = originals.filter((entry) =>
        fits(
          entry,
          extra,
          Object.keys(extra).filter((key) => key in axes),
        ),
      );
      for (const entry of extended) Object.assign(entry, extra);
      return extended.length === 0;
    });
  return [...originals, ...added];
}

export function isUnusual(entry: SettingsTable): boolean {
  const text = JSON.stringify(entry);
  return UNUSUAL.test(text) || text.includes(process.arch === 'arm64' ? 'x86_64-' : 'aarch64-');
}
