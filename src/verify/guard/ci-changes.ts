import { isDeepStrictEqual } from 'node:util';
import type { Check } from '../../core/check.ts';

/** Flags that ask for less when they are added, and for more when they are taken away. */
const LOOSENS =
  /^(?:-k|-m|-t|-A|-run|-short|--?(?:(?:extend-|per-file-)?(?:ignore|exclude|skip|deselect|disable|allow|exit-zero)\S*|no-(?!default-features|incremental|cache)\S+|quiet|pass-?[wW]ith\S*|select|only|grep|filter|config\S*|rule|project|p|c))$/;
/** What these are given is a limit, which may only go down. */
const LIMITS = /^--max-/;

/** Whether a check from CI may now let more through than it did. A suite's tests are the replay's to compare. */
export function isLoosened(old: Check, now: Check): boolean {
  // How a thing is built or generated is the product's own business, as long as it still is.
  if (old.ci?.kind === 'build' || old.ci?.kind === 'generated') return old.ci.kind !== now.ci?.kind;
  const lostVariable = Object.entries(old.env ?? {}).some(
    ([name, value]) => /FLAGS|WARN|STRICT/.test(name) && !now.env?.[name]?.includes(value),
  );
  if (
    lostVariable ||
    !isDeepStrictEqual(old.ci?.files?.include, now.ci?.files?.include) ||
    now.ci?.files?.exclude.some((pattern) => !old.ci?.files?.exclude.includes(pattern))
  )
    return true;

  const [before, after] = [listSettings(old), listSettings(now)];
  const isReplayed = old.tier === 'T1' && old.use !== 'command';
  const isFlag = (setting: string): boolean => setting.startsWith('-');
  const loosens = (setting: string): boolean => LOOSENS.test(setting.replace(/[= ].*/s, ''));
  const isTightened = (setting: string): boolean =>
    LIMITS.test(setting) &&
    after.some(
      (other) =>
        other.split('=')[0] === setting.split('=')[0] &&
        Number(other.split('=')[1]) <= Number(setting.split('=')[1]),
    );
  const removed = before.filter(
    (setting) => !after.includes(setting) && !loosens(setting) && !isTightened(setting),
  );
  if (isReplayed) return old.ci?.direct === now.ci?.direct && removed.some(isFlag);

  const added = after.filter((setting) => !before.includes(setting));
  const [hadPaths, hasPaths] = [before, after].map((settings) =>
    settings.filter((setting) => !isFlag(setting)),
  );
  const isWhole = after.includes('.') || hasPaths?.length === 0;
  const wasWhole = hadPaths?.every((word) => /^(?:check|lint|ci|run|format|fmt|clippy|vet)$/.test(word));
  return (
    removed.some((setting) => isFlag(setting) || !isWhole) ||
    added.some((setting) => loosens(setting) || (!isFlag(setting) && wasWhole && !isWhole))
  );
}

/** Its words, with each number, and each value of a flag that loosens, joined to its flag. */
function listSettings({ run = [], args }: Check): string[] {
  const settings: string[] = [];
  for (const word of [...run.slice(1), ...args]) {
    const flag = settings.at(-1) ?? '';
    const isValue =
      /^-[^=]*$/.test(flag) &&
      !word.startsWith('-') &&
      (/^\d+$/.test(word) || (LOOSENS.test(flag) && !/^--(?:quiet|no-)|^-c$/.test(flag)));
    settings.push(isValue ? `${settings.pop()}=${word}` : word);
  }
  return settings;
}
