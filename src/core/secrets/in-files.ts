import { parseEnv } from 'node:util';
import { secretsInUrl, secretValues } from './mask.ts';

export const ENV_FILE = /(?:^|\/)\.env[^/]*$|\.env$/;
export const SOURCE_FILE =
  /\.(?:[cm]?[jt]sx?|py|rb|php|go|rs|java|kt|swift|cs|[ch](?:pp)?|lua|exs?|html?|s?css|map)$/;
export const SECRET_FILE = /secret|cred|token|passw|auth|(?:^|[/._-])(?:keys?|apikey)(?:$|[/._-])/i;

const QUOTED = String.raw`"(?<double>(?:[^"\\\n]|\\.){1,4096})"|'(?<single>[^'\n]{1,4096})'`;
const NAME = String.raw`(?<![\w.-])(?<name>[\w.-]{1,80})`;
const ASSIGNS = String.raw`["'\]]{0,2}[ \t]{0,40}(?:=>|:=|[:=])[ \t]{0,40}`;

/** Formats are told apart by no name, so each way to give a name a value is tried on every file. */
const LITERALS = [`${NAME}${ASSIGNS}(?:${QUOTED})`, String.raw`["']${NAME}["'], ?(?:${QUOTED})\)`];
const SETTINGS = [
  ...LITERALS,
  // dotenv, ini, npmrc, YAML: to the end of the line, and within a line to the end of the word.
  String.raw`^[^=\n]{0,200}?${NAME}${ASSIGNS}(?<bare>[^\s"'{[|>][^\r\n]{0,4096}?)(?:[ \t]#|$)`,
  String.raw`${NAME}${ASSIGNS}(?=(?<bare>[^\s"'{[,;}]{6,200}))(?<=(?:[Kk]ey|KEY|[Tt]oken|TOKEN|[Ss]ecret|SECRET|[Pp]ass|PASS|[Pp]wd|[Aa]uth|AUTH).{1,20})`,
  // YAML's blocks and lists, and a list's first item in JSON or TOML.
  String.raw`${NAME}:[ \t]?(?:[|>][+-]?\s{1,80}|\s{1,80}- )(?<bare>\S{1,4096})$`,
  String.raw`${NAME}${ASSIGNS}\[\s{0,80}(?:${QUOTED})`,
  // XML, a name beside its value, netrc and pgpass.
  `<${NAME}>(?<bare>[^<\n]{1,4096})</`,
  String.raw`(?:name|key)${ASSIGNS}["']?${NAME}["',]{0,2}\s{1,80}"?value${ASSIGNS}["']?(?<bare>[^\s"']{1,4096})`,
  String.raw`(?:^[ \t]{0,40}|login \S{1,200} )(?<name>password)[ \t]+(?<bare>\S{1,4096})`,
  String.raw`^[\w.*-]{1,200}:(?:\d{2,5}|\*):[\w*-]{1,80}:[\w.*-]{1,80}:(?<bare>\S{1,4096})$`,
];
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----((?:[^-]|-(?!----)){1,16000})/g;
const PLACEHOLDER = /^(?:\$\{?\w+\}?|\$?\{\{.*\}\}|<.*>|\[masked\])$/;
/** A checksum or a version, as of a package that is called `js-tokens`. */
const LOCK_ENTRY = /^sha\d+-|^[~^>=v]*\d+\.\d+\.\d/;
const GIT_HASH = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;

/** The secrets in a file that git ignores, whatever its name and format. */
export function secretsInFile(path: string, text: string): string[] {
  const isSource = SOURCE_FILE.test(path);
  const isForSecrets = SECRET_FILE.test(path) && !isSource;
  const settings = (isSource ? LITERALS : SETTINGS).flatMap((pattern) =>
    [...text.matchAll(new RegExp(pattern, 'gm'))].flatMap(({ groups = {} }) => {
      const { name = 'password', double, single, bare } = groups;
      const value = double === undefined ? (single ?? bare ?? '') : unescaped(double);
      if (PLACEHOLDER.test(value) || LOCK_ENTRY.test(value)) return [];
      const isLikely = isForSecrets && isTokenLike(value);
      return secretValues({ [variableName(name, value, isLikely)]: value });
    }),
  );
  const keys = [...text.matchAll(PRIVATE_KEY)].flatMap(
    ([, body = '']) => body.match(/(?<!\\)[\w+/=]{16,}/g) ?? [],
  );
  return [
    ...(ENV_FILE.test(path) ? secretValues({ ...parseEnv(text) }) : []),
    ...settings,
    ...keys,
    ...secretsInUrl(text),
    ...(isSource ? [] : bareTokens(text, isForSecrets)),
  ];
}

/** In the style of an environment variable. In data, `key` alone mostly names an entry of a map. */
function variableName(name: string, value: string, isLikely: boolean): string {
  const words = name.replace(/([a-z])([A-Z])/g, '$1_$2');
  if (isLikely) return `secret_${words}`;
  const isEntry = /^keys?$/.test(name) && !(value.length >= 16 && isTokenLike(value));
  return isEntry ? 'entry' : words;
}

/** A file may hold nothing but a token, or a few. */
function bareTokens(text: string, isForSecrets: boolean): string[] {
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'));
  if (lines.length > (isForSecrets ? 100 : 3)) return [];
  return lines
    .filter((line) => /^[^\s=:"<]+=*$/.test(line) || (isForSecrets && /^[\w-]+:[^\s"]+$/.test(line)))
    .flatMap((line) => {
      const isSecret = isForSecrets || (isTokenLike(line) && !GIT_HASH.test(line));
      return secretValues({ [isSecret ? 'secret' : 'line']: line });
    });
}

/** Letters and digits in one word, which is no version, date, address or file name. */
function isTokenLike(value: string): boolean {
  if (!/^\S{12,}$/.test(value) || !/\d/.test(value) || !/[a-z]/i.test(value)) return false;
  return !/\d\.\d+\.\d|^\d{4}-\d\d-\d\d|:\/\/|\.[a-z]{1,5}$/.test(value);
}

function unescaped(text: string): string {
  return text.replace(/\\(["\\/])/g, '$1');
}
