import { isDeepStrictEqual } from 'node:util';
import type { Check } from '../../core/check.ts';
import { checkHash } from '../../core/check.ts';

/** Flags that ask for less when they are added, and for more when they are taken away. */
const LOOSENS =
  /^(?:-k|-m|-t|-A|-run|-short|--?(?:(?:extend-|per-file-)?(?:ignore|exclude|skip|deselect|disable|allow|exit-zero)\S*|no-(?!default-features|incremental|cache)\S+|quiet|pass-?[wW]ith\S*|select|only|grep|filter|config\S*|rule|project|p))$/;
/** These choose the mode that any check has, or how it reports. */
const SAYS_NOTHING =
  /^(?:-[cvl]|--|--(?:check|diff|list-different|verbose|cache|color\S*|no-color|format=\S+|locked))$/;
/** What these are given is a limit, which may only go down. */
const LIMITS = /^--max-/;

/** How a check that CI ran is asked less of, if it is. `heir` is a suite that took its place under another runner. */
export function describeCiWeakening(
  old: Check,
  before: readonly Check[],
  after: readonly Check[],
  heir?: Check,
): string | undefined {
  const countBuilds = (checks: readonly Check[]): number =>
    checks.filter(({ ci }) => ci?.kind === 'build').length;
  // A part of a package's test script stays a gate when CI drops it, or when the script does.
  const isFromScript = ({ ci }: Check): boolean => ci?.file.endsWith('package.json') === true;
  if (isFromScript(old) && after.some(({ name, ci }) => name === old.name && !ci)) return undefined;
  const same = after.filter(
    (check) => check.ci && isSameTool(old, check) && (isFromScript(old) || !isFromScript(check)),
  );
  if (same.some((check) => checkHash(check) === checkHash(old))) return undefined;
  const isGone = old.ci?.kind === 'build' ? countBuilds(after) < countBuilds(before) : same.length === 0;
  if (isGone) return heir?.ci && old.use !== 'command' ? undefined : `no longer run by ${old.ci?.file}`;
  return same.every((check) => isLoosened(old, check)) ? `loosened in ${old.ci?.file}` : undefined;
}

/** Names tell checks of one tool apart by their order, which an edit may change. */
function isSameTool(old: Check, now: Check): boolean {
  const tool = ({ name, ci }: Check): string =>
    ci?.kind === 'build' ? 'build' : name.replace(/-\d+(?=@|$)/, '');
  return tool(old) === tool(now);
}

/** Whether a check from CI may now let more through than it did. A suite's tests are the replay's to compare. */
export function isLoosened(old: Check, now: Check): boolean {
  // How a thing is built or generated is the product's own business, as long as it still is.
  if (/^(?:build|generated|lockfile)$/.test(old.ci?.kind ?? '')) return old.ci?.kind !== now.ci?.kind;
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
  return settings
    .filter((setting) => !SAYS_NOTHING.test(setting))
    .flatMap((setting) => {
      const [flag, values] = setting.split(/=(.*)/s);
      return values?.split(',').map((value) => `${flag}=${value}`) ?? setting;
    });
}
