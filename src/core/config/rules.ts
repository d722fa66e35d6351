import { leavesWorkspace } from '../paths.ts';
import { maskFor } from '../secrets/mask.ts';
import { quoted } from '../source-text.ts';
import { CONFIG_FILE, type Config, type ProviderSettings } from './schema.ts';

/** Settings of the right types that cannot hold as they stand. */
interface Conflict {
  path: string[];
  cause: string;
  next: string;
}

type CheckSettings = NonNullable<Config['checks']>[string];

const PROVIDER_KINDS = ['command', 'preset', 'api', 'mock'] as const;

export function* conflictsIn(config: Config): Generator<Conflict> {
  for (const [name, check] of Object.entries(config.checks ?? {})) yield* checkConflicts(name, check);
  for (const [name, provider] of Object.entries(config.providers ?? {}))
    yield* providerConflicts(name, provider);
  yield* variableConflicts(['env'], config.env);
}

function* checkConflicts(
  name: string,
  { tier, use, run, cwd, report, overlay }: CheckSettings,
): Generator<Conflict> {
  const conflict = (key: string, cause: string, next: string): Conflict => ({
    path: ['checks', name, key],
    cause: `check ${quoted(name)} ${cause}`,
    next,
  });
  // A marker must be able to hold the name, and a map puts bare numbers out of their order.
  if (/^\d*$|^ | $| {2}|[[\]`"'\p{C}]|[^\S ]/u.test(name)) {
    yield conflict('', 'needs a name with a letter in it, and no brackets or quotes.', 'rename it');
  }
  if (use && run)
    yield conflict('run', 'has both `use` and `run`.', 'keep one; `args` adds arguments to `use`');
  if (!use && !run) {
    yield conflict(
      '',
      'has neither `use` nor `run`.',
      'add a built-in, as in `use: pytest`, or a command, as in `run: [make, test]`',
    );
  }
  if (run?.[0] === '')
    yield conflict('run', 'names no program.', 'put the program first, as in `run: [make, test]`');
  if (overlay && tier && tier !== 'T3') {
    yield conflict(
      'overlay',
      `is ${tier}, and only a T3 check has an \`overlay\`.`,
      'write `tier: T3`, or remove `overlay`',
    );
  }
  if (tier === 'T3' && use && !overlay) {
    yield conflict(
      'tier',
      "is T3 with no `overlay`, so it would run only the workspace's own files.",
      'name the folder of held-out files, as in `overlay: ../held-out`',
    );
  }
  if (cwd && leavesWorkspace(cwd)) {
    yield conflict(
      'cwd',
      'has a `cwd` outside the workspace.',
      'give a folder from the workspace root, as in `cwd: services/api`',
    );
  }
  if (report && leavesWorkspace(report, cwd)) {
    yield conflict(
      'report',
      'has a `report` outside the workspace.',
      'give a path from its `cwd`, as in `report: build/junit.xml`',
    );
  }
}

function* providerConflicts(name: string, provider: ProviderSettings): Generator<Conflict> {
  const path = ['providers', name];
  const [key] =
    Object.entries(provider).find(([, value]) => maskFor([])(String(value)) !== String(value)) ?? [];
  if (key !== undefined) {
    yield {
      path: [...path, key],
      cause: `provider ${quoted(name)} holds what looks like an API key. Keys come from the environment, never from ${CONFIG_FILE}.`,
      next: 'remove it, export the key, and name its variable, as in `key_env: MY_API_KEY`',
    };
  }
  const [kind, second] = PROVIDER_KINDS.filter((each) => provider[each] !== undefined);
  if (second) {
    yield {
      path: [...path, second],
      cause: `provider ${quoted(name)} has both \`${kind}\` and \`${second}\`.`,
      next: 'keep one',
    };
  }
  yield* variableConflicts([...path, 'env'], provider.env);
  yield* variableConflicts([...path, 'key_env'], provider.key_env ? [provider.key_env] : []);
}

/** The value is not quoted back, since `NAME=value` may hold a secret. */
function* variableConflicts(path: string[], names: readonly string[] = []): Generator<Conflict> {
  const index = names.findIndex((name) => /[\s=$]/.test(name));
  if (index < 0) return;
  yield {
    path: [...path, String(index)],
    cause: `${quoted(path.join('.'))} takes the bare name of a variable, with no \`$\`, space or value.`,
    next: 'write only the name, and export the value in the shell',
  };
}
