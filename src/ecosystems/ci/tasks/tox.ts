import { posix } from 'node:path';
import type { Environment } from '../../../os/exec.ts';
import type { SettingsTable } from '../../parse.ts';
import { isTable, parseToml, tableAt } from '../../parse.ts';
import type { CiCall, CiPlace, Follower } from '../command.ts';
import { asList, CHECKOUT, parseArguments, quoteWords, readAt, resolveIn, UNKNOWN } from '../command.ts';
import { callRecipeLine } from './make.ts';

/** tox's settings, from either of its formats. */
interface Settings {
  environments: string[];
  /** The lines of a setting of one environment. A command is a script or its words. */
  get(environment: string, key: string): (string | string[])[];
}

const OPTIONS =
  /^(?:-[efmcx]|--(?:installpkg|conf|workdir|override|result-json|skip-missing-interpreters|colored))$/;
const INTERPRETER = /^(?:py|pypy|cpython|python)?[\d.]*t?$/;

/** tox would make an environment and install into it, so its commands are run in the project's own. */
export const followTox: Follower = ([, ...args], place) => {
  const { operands, values, rest } = parseArguments(args, OPTIONS);
  const settings = readSettings(place);
  if (!settings || !/^(?:r|run|p|run-parallel)?$/.test(operands[0] ?? '')) return undefined;
  if (values(/^(?:--notest|-n|-l|-a)$/).length > 0) return [{ run: ['pip', 'install'] }];

  const [factors, labels] = [values(/^-f$/), values(/^-m$/)];
  const named = [
    ...values(/^-e$/),
    ...(values(/^-e\w/).length > 0
      ? args.filter((word) => /^-e\w/.test(word)).map((word) => word.slice(2))
      : []),
  ];
  const given = (named.length > 0 ? named.join(',') : place.env.TOXENV) ?? '';
  const isChosen = (name: string): boolean =>
    (factors.length === 0 || factors.some((factor) => name.split('-').includes(factor))) &&
    (labels.length === 0 || labels.some((label) => settings.get(name, 'labels').includes(label)));
  const listed = settings.environments.filter(isChosen);
  // A factor that only names an interpreter changes nothing here, so it need not be known.
  const withoutVersions = given.replace(
    /\b(?:py)?[\uE000\uE001]\w*(?=-)|^[\uE000\uE001](?=-)|py[\uE000\uE001]/g,
    'py',
  );
  if (/[\uE000\uE001]/.test(withoutVersions)) return [{ run: [UNKNOWN] }];
  const names = given
    ? expandNames(withoutVersions)
    : place.env.TOX_ENV
      ? ['py']
      : listed.length > 0
        ? listed
        : ['py'];
  const purposes = new Map(
    names.toReversed().map((name) => [
      name
        .split('-')
        .filter((factor) => !INTERPRETER.test(factor))
        .join('-'),
      name,
    ]),
  );
  return [...purposes]
    .reverse()
    .map(([purpose, name]) => callEnvironment(settings, name, purpose || 'test', rest, place));
};

function callEnvironment(
  settings: Settings,
  name: string,
  purpose: string,
  posargs: readonly string[],
  place: CiPlace,
): CiCall {
  const substitute = (text: string): string => {
    const next = text.replace(/(?<![\\$])\{([^{}]*)\}/g, (_, inner: string) => {
      const [key = '', ...others] = inner.split(':');
      if (key === 'posargs') return quoteWords(posargs) || others.join(':');
      if (key === 'env') return place.env[others[0] ?? ''] ?? others.slice(1).join(':');
      if (key === 'tty') return others[1] ?? '';
      const plain = key.replaceAll('_', '');
      const known: Environment = {
        '/': '/',
        toxinidir: posix.join(CHECKOUT, place.cwd),
        envpython: 'python',
        envname: name,
        envbindir: '.tox/bin',
      };
      return (
        known[plain.replace('toxroot', 'toxinidir')] ??
        (/^(?:env(?:tmp|log)?|(?:tox)?work|temp)dir$/.test(plain) ? '.tox/tmp' : UNKNOWN)
      );
    });
    return next === text ? text : substitute(next);
  };
  const lines = (key: string): string[] => settings.get(name, key).flat().map(substitute);
  const env = Object.fromEntries(lines('set_env').map((line) => line.split(/\s*=\s*(.*)/s)));
  const calls = ['commands_pre', 'commands', 'commands_post']
    .flatMap((key) => settings.get(name, key))
    .map((command): CiCall => {
      if (typeof command === 'string') return callRecipeLine(substitute(command));
      const words = command.flatMap((word) => (word === '{posargs}' ? posargs : substitute(word)));
      return words[0] === '-' ? { run: words.slice(1), isAdvisory: true } : { run: words };
    });
  const cwd = resolveIn(place.cwd, lines('change_dir')[0] ?? '.');
  return {
    run: [],
    cwd,
    env,
    task: { name: purpose, cwd },
    calls: calls.length > 0 ? calls : [{ run: [`tox -e ${name}`] }],
  };
}

/** `py3{10-12}-{a,b}, lint` and the like. */
function expandNames(list: string): string[] {
  const expand = (name: string): string[] => {
    const [group, inner = ''] = /\{([^{}]*)\}/.exec(name) ?? [];
    const choices = /^\d+-\d+$/.test(inner) ? inner.split('-') : inner.split(',');
    return group ? choices.flatMap((choice) => expand(name.replace(group, choice.trim()))) : [name];
  };
  return (list.match(/(?:[^\s,{}]|\{[^{}]*\})+/g) ?? []).flatMap(expand);
}

function readSettings(place: CiPlace): Settings | undefined {
  const own = parseToml(readAt(place, 'tox.toml'));
  const toml =
    Object.keys(own).length > 0 ? own : tableAt(parseToml(readAt(place, 'pyproject.toml')), ['tool', 'tox']);
  const ini = [readAt(place, 'tox.ini'), readAt(place, 'setup.cfg'), toml.legacy_tox_ini].find(
    (text) => typeof text === 'string' && /^\s*\[testenv/m.test(text),
  );
  if (typeof ini === 'string') return fromIni(ini);
  return Object.keys(toml).length > 0 ? fromToml(toml) : undefined;
}

function fromToml(toml: SettingsTable): Settings {
  const toWords = (word: unknown): string[] => {
    if (!isTable(word)) return [String(word)];
    const fallback = asList(word.default).map(String);
    return word.replace !== 'posargs' ? [UNKNOWN] : fallback.length > 0 ? fallback : ['{posargs}'];
  };
  return {
    environments: asList(toml.env_list).filter((name) => typeof name === 'string'),
    get(environment, key) {
      const value = tableAt(toml, ['env', environment])[key] ?? tableAt(toml, ['env_run_base'])[key] ?? [];
      if (isTable(value))
        return Object.entries(value).map(([name, text]) => `${name}=${toWords(text).join(' ')}`);
      return [value].flat().map((item) => (typeof item === 'string' ? item : [item].flat().flatMap(toWords)));
    },
  };
}

function fromIni(text: string): Settings {
  const sections = new Map<string, Map<string, string>>();
  const plain = text
    .replaceAll('\r', '')
    .replace(/^\s*[#;].*\n/gm, '')
    .replace(/\\\n\s*/g, ' ');
  for (const [, header = '', body = ''] of plain.matchAll(/^\[(.+)\]\s*$((?:\n(?!\[).*)*)/gm)) {
    const entries = [...body.matchAll(/^(\w+)[ \t]*=(.*(?:\n(?:[ \t].*|$))*)/gm)].map(
      ([, key = '', value = '']) => [key.replaceAll('_', ''), value] as const,
    );
    for (const name of expandNames(header)) sections.set(name, new Map(entries));
  }
  const raw = (section: string, key: string): string | undefined =>
    sections.get(section)?.get(key.replaceAll('_', ''));
  return {
    environments: expandNames(raw('tox', 'env_list') ?? raw('tox:tox', 'env_list') ?? ''),
    get(environment, key) {
      const factors = environment.split('-');
      const holds = (condition: string): boolean =>
        expandNames(condition).some((choice) =>
          choice
            .split('-')
            .every((factor) => factors.includes(factor.replace('!', '')) !== factor.startsWith('!')),
        );
      return (raw(`testenv:${environment}`, key) ?? raw('testenv', key) ?? '')
        .replace(
          /\{\[([^\]]+)\](\w+)\}/g,
          (_, section: string, other: string) => raw(section, other) ?? UNKNOWN,
        )
        .split('\n')
        .flatMap((line) => {
          const [, condition, rest = ''] = /^\s*(?:([\w{},.!-]+):\s+)?(.*)/.exec(line) ?? [];
          return rest.trim() !== '' && (!condition || holds(condition)) ? rest.trim() : [];
        });
    },
  };
}
