import type { BuiltIn, Check } from '../core/check.ts';
import { isOwnCommand } from '../core/check.ts';
import type { EnvironmentError } from '../core/errors.ts';
import { cmake } from './cmake/index.ts';
import { deno } from './deno/index.ts';
import { dotnet } from './dotnet/index.ts';
import type { Ecosystem, TestSideRules, Tool } from './ecosystem.ts';
import { go } from './go/index.ts';
import { javascript } from './javascript/index.ts';
import { jvm } from './jvm/index.ts';
import { make } from './make/index.ts';
import { other } from './other/index.ts';
import { php } from './php/index.ts';
import { python } from './python/index.ts';
import { ruby } from './ruby/index.ts';
import type { Job, RunnerResult, Site } from './runner.ts';
import { rust } from './rust/index.ts';

/** Where two could answer, the earlier does. */
const ECOSYSTEMS: readonly Ecosystem[] = [
  javascript,
  python,
  go,
  rust,
  cmake,
  deno,
  jvm,
  ruby,
  php,
  dotnet,
  other,
  make,
];

/** One list, from what each ecosystem gives. */
export function collect<T>(pick: (ecosystem: Ecosystem) => readonly T[] | T | undefined): T[] {
  return ECOSYSTEMS.flatMap((ecosystem) => pick(ecosystem) ?? []);
}

/** The answer of the first ecosystem that has one. */
export function firstAnswer<T>(ask: (ecosystem: Ecosystem) => T | undefined): T | undefined {
  for (const ecosystem of ECOSYSTEMS) {
    const answer = ask(ecosystem);
    if (answer !== undefined) return answer;
  }
  return undefined;
}

export const TOOLS = collect(({ tools }) => tools);

/** The tools that a check may run. `scriptWords` are those of the scripts that it runs through. */
export function toolsFor(check: Check, scriptWords: ReadonlySet<string> = new Set()): Tool[] {
  if (isOwnCommand(check)) return TOOLS.filter(({ role }) => check.tier !== 'T0' || role === 'checker');
  const runsAnyScript = firstAnswer(({ runners }) => runners?.[check.use as BuiltIn])?.runsAnyScript;
  return TOOLS.filter(
    (tool) =>
      tool.checks?.some((name) => name === check.use) ||
      (runsAnyScript && tool.programs?.some((word) => scriptWords.has(word))),
  );
}

export async function loadTestSideRules(): Promise<TestSideRules[]> {
  return Promise.all(collect((ecosystem) => ecosystem.loadTestSide?.()));
}

export function diagnose(text: string, site: Site): EnvironmentError | undefined {
  return firstAnswer((ecosystem) => ecosystem.diagnose?.(text, site));
}

/** Gives a result only if a build that the check needs has failed. */
export async function rebuild(job: Job): Promise<RunnerResult | undefined> {
  for (const ecosystem of ECOSYSTEMS) {
    const failed = await ecosystem.rebuild?.(job);
    if (failed) return failed;
  }
  return undefined;
}
