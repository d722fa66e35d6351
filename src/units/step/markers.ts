import { posix } from 'node:path';
import { BUILT_IN_NAMES, builtInTier, type Check, TIERS } from '../../core/check.ts';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { leavesWorkspace } from '../../core/paths.ts';
import { type Place, quoted, refusalAt } from '../../core/source-text.ts';
import { didYouMean, listSome, nearest } from '../../core/text.ts';

/** `[T1:pytest]`, as typed. */
export interface Marker {
  tier: string;
  check: string;
  typed: string;
}

const MARKER = /\[ ?T ?(\d+) ?:([^[\]]*)\]/gi;

/** The start of a marker with something wrong in its brackets or its colon. `tuple[T1]` is code. */
const BROKEN_MARKERS = [
  /(?<!\w)[[［【〔][ *`]{0,3}(?:T|Tier)[ -]?\d+(?![\p{L}\d])[^[\]］】〕]{0,60}[\]］】〕]?/iu,
  /[[［【〔(（{<] ?(?:[TТＴ]|Tier) ?[\d０-９]+ ?[:：][^[\])）］】〕}>]{0,60}[\])）］】〕}>]?/iu,
  /\[ ?T\d[\d.]{0,4}(?: [a-z]| ?[:;])[^[\]]{0,60}\]/i,
  /\bT\d+ ?: ?[^\s[\]]{1,60} ?\]/i,
  /\[ ?[TТ][\p{L}?]? ?:[^[\]]{0,60}\]/iu,
];

/** Forms that are ordinary prose unless the word in them is a check's name or a script. */
const NAME = String.raw`([\w@./-]{1,80})`;
const MENTIONS = [
  new RegExp(String.raw`\bT\d ?[:：;=] ?${NAME}`, 'gi'),
  new RegExp(String.raw`[({<] ?T\d[ ,/-]{1,3}${NAME} ?[)}>]`, 'gi'),
  new RegExp(String.raw`(?<!\w)\[(?:[^[\]:]{0,8}: ?)?${NAME} ?\](?!\()`, 'g'),
];

/** Text on one line, less what a Markdown editor or a paste adds and nobody sees. */
function plain(text: string): string {
  return text.replace(/\p{Cf}|\\(?=[[\]_])/gu, '');
}

export function markersIn(text: string): Marker[] {
  return [...plain(text).matchAll(MARKER)].map(([typed, tier, check = '']) => ({
    typed,
    tier: `T${tier}`,
    check: check
      .replace(/[`"']/g, '')
      .replace(/ ?\/ ?/g, '/')
      .trim(),
  }));
}

/** Something that was meant as a marker and would not run as one. */
export function nearMarkerIn(text: string, isCheck: (name: string) => boolean): string | undefined {
  const whole = plain(text);
  const rest = whole.replace(MARKER, '\n');
  const broken = BROKEN_MARKERS.map((pattern) => pattern.exec(rest)?.[0]).find(Boolean);
  if (broken !== undefined || rest !== whole) return broken;
  const mentions = MENTIONS.flatMap((pattern) => [...rest.matchAll(pattern)]);
  return mentions.find(
    ([, name = '']) => isCheck(name.replace(/\.$/, '')) || /\.(?:sh|py)\.?$/.test(name),
  )?.[0];
}

export type NamedCheck = Pick<Check, 'name' | 'tier'>;

/** Every name that a marker may hold. A workspace's own check hides a built-in of the same name. */
export function validChecks(known: readonly NamedCheck[]): NamedCheck[] {
  const builtIns = BUILT_IN_NAMES.map((name) => ({ name, tier: builtInTier(name) }));
  const byName = new Map<string, NamedCheck>();
  for (const { name, tier } of [...known, ...builtIns]) {
    if (!byName.has(name)) byName.set(name, { name, tier });
  }
  return [...byName.values()];
}

export function findCheck(name: string, valid: readonly NamedCheck[]): NamedCheck | undefined {
  const lowered = name.toLowerCase();
  return (
    valid.find((check) => check.name === name) ?? valid.find((check) => check.name.toLowerCase() === lowered)
  );
}

export function formatMarker({ tier, name }: NamedCheck): string {
  return `[${tier}:${name}]`;
}

/** "Valid markers: T0 tsc, ruff; T1 pytest; …" */
export function validNames(valid: readonly NamedCheck[]): string {
  const tiers = TIERS.map((tier) => {
    const names = valid.filter((check) => check.tier === tier).map((check) => check.name);
    if (tier === 'T2') names.push('a script in the workspace');
    return `${tier}: ${listSome(names, 40) || `an oracle declared in ${CONFIG_FILE}`}`;
  });
  return `Valid checks are ${tiers.join('; ')}.`;
}

/** The check that the marker of gate `id` stands for. */
export function checkOfMarker(
  id: string,
  marker: Marker,
  valid: readonly NamedCheck[],
  place: Place,
): NamedCheck {
  const refuse = (cause: string, next = `correct the marker of ${id} in ${place.path}`): Error =>
    refusalAt(place, `${id} has ${quoted(marker.typed)}, ${cause} ${validNames(valid)}`, next);
  const { check: name } = marker;
  const found = findCheck(name, valid);
  const tier = TIERS.find((each) => each === marker.tier);
  if (marker.tier === 'T4') {
    throw refuse(
      "but a model's opinion is never a gate.",
      `remove the marker to keep ${id} as a narrative gate`,
    );
  }
  if (tier === undefined) throw refuse(`an unknown tier.${didYouMean(found && formatMarker(found))}`);
  if (name === '') throw refuse('which names no check.');
  if (found?.tier === tier) return found;
  const near =
    found ??
    findCheck(
      nearest(
        name,
        valid.map((check) => check.name),
      ) ?? '',
      valid,
    );
  const hint = didYouMean(near && formatMarker(near));
  if (tier === 'T3') {
    throw refuse(
      `but ${CONFIG_FILE} declares no oracle of that name.${hint}`,
      `declare it under \`checks:\` in ${CONFIG_FILE} with \`tier: T3\`, or correct the marker`,
    );
  }
  if (found)
    throw refuse(`but ${found.name} is a ${found.tier} check.`, `write ${formatMarker(found)} in ${id}`);
  if (tier !== 'T2')
    throw refuse(`an unknown check.${name.includes('/') ? didYouMean(scriptHint(name)) : ''}${hint}`);
  const problem = scriptProblem(name);
  if (problem) throw refuse(problem);
  return { tier, name: posix.normalize(name) };
}

function scriptHint(name: string): string | undefined {
  return name.includes('@') ? undefined : `[T2:${name.slice(0, 80)}]`;
}

function scriptProblem(path: string): string | undefined {
  if (leavesWorkspace(path) || path.split(/[/\\]/).includes('..')) {
    return 'but a script must be inside the workspace, with a path from its root and no `..`.';
  }
  if (path.includes('\\')) return 'but a path is written with `/`.';
  if (path.includes(' -'))
    return `but a script takes no arguments here; a \`run:\` check in ${CONFIG_FILE} can.`;
  return /(?:^|\/)\.?$/.test(path) ? 'which is a folder, not a script.' : undefined;
}
