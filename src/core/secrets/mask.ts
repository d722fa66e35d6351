import { unescape as urlDecode, escape as urlEncode } from 'node:querystring';
import { fragmentFinder } from './fragments.ts';

export const MASKED = '[masked]';

const SECRET_NAME =
  /secret|token(?!i[sz])|passw(?:or)?d|passphrase|credential|(?:api|access|private)key|(?:^|[_.-])(?:keys?|pass|pwd?|pat|auth|authorization|cookie|salt|webhook)(?:$|[_.-])/i;
/** `TOKEN_FILE` and `AUTH_DOMAIN` are about a secret without being one. */
const DESCRIBING_NAME =
  /^pwd$|public|[_.-](?:file|path|dir|sock|name|user|username|email|type|mode|method|provider|backend|algorithm|header|prefix|host|domain|region|model|(?<!webhook.)ur[il]|endpoint)$|^git_config_key_|(?:sort|cache|primary|partition|project)_key/i;
const ORDINARY_WORD =
  /^(?:password|postgres|changeme|localhost|development|production|undefined|disabled|required|optional|sha\d+|oauth2|base64)$/i;
const NUMBER = /^[\d.,_]{1,11}[a-z]{0,2}$/;
const PATH = /^(?:~|\.{1,2})?\//;
const URL_SECRET =
  /:\/\/[^\s/:@]*:([^\s/]{1,1000})@|:\/\/([^\s/:@]{20,})@|[?&;]\s?\w{0,20}(?:password|pwd|token|secret|key|sig)=([^\s&;#"']+)/gi;

/** Each starts with a literal and never rescans what it has read, so a search takes linear time. */
const KEY_SHAPES = [
  // A vowel before it makes a word: task-, disk-, desk-.
  /sk-(?<![aeiouAEIOU]sk-)(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16}|[A-Za-z0-9]{20})[\w-]*/,
  /[sr]k_(?<![aeiouAEIOU].k_)(?:live|test)_[A-Za-z0-9]{16}\w*/,
  /(?:gh[pousr]|npm|hf|gsk|whsec)_[A-Za-z0-9]{30}\w*/,
  /github_pat_\w{30}\w*/,
  /(?:glpat-|pypi-AgE|xox[abeprs]-\d)[\w-]{16}[\w-]*/,
  /A[KS]IA(?<![A-Z0-9]A.IA)[A-Z0-9]{16}\b/,
  /AIza[\w-]{35}[\w-]*/,
  /eyJ(?<![\w-]eyJ)[\w-]+\.eyJ[\w-]+\.[\w-]+/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:(?:\s|\\[nr]){1,40}[A-Za-z0-9+/=]{16,4096}){1,200}(?:(?:\s|\\[nr]){1,40}[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\[nr]){1,40}-----END))?/,
];
const KEY_SHAPE = new RegExp(KEY_SHAPES.map((shape) => shape.source).join('|'), 'g');

/** The values that look secret, by their variable's name or by their own shape. */
export function secretValues(variables: Record<string, string | undefined>): string[] {
  const found = Object.entries(variables).flatMap(([name, raw = '']) => {
    const value = raw.trim();
    const named = SECRET_NAME.test(name) && !DESCRIBING_NAME.test(name);
    const whole = named || looksRandom(value) || value.match(KEY_SHAPE)?.[0] === value;
    return [...(whole ? [value] : []), ...secretsInUrl(value)];
  });
  return [...new Set(found.filter((value) => !isOrdinary(value)))];
}

/** Hides these values, whole or in part, in the forms that programs print them in, and anything shaped like a well-known key. */
export function maskFor(values: readonly string[]): (text: string) => string {
  const forms = [...new Set(values.flatMap(printedForms))].filter((form) => !MASKED.includes(form));
  if (forms.length === 0) return (text) => text.replace(KEY_SHAPE, MASKED);
  const findFragments = fragmentFinder(forms);
  return (text) => {
    // Shapes go first, since a key that has lost a part no longer has its shape.
    const rest = text.replace(KEY_SHAPE, MASKED);
    let [masked, done] = ['', 0];
    for (const [start, end] of findFragments(rest)) {
      if (start >= done) masked += rest.slice(done, start) + MASKED;
      done = Math.max(done, end);
    }
    return masked + rest.slice(done);
  };
}

function printedForms(value: string): string[] {
  // A short line, or the frame of a PEM block, is also found in text that gives nothing away.
  const lines = value
    .split(/\r?\n|\\n/)
    .map((line) => line.trim())
    .filter((line) => !isOrdinary(line) && !line.startsWith('-----'));
  return [...(value.includes('-----BEGIN') ? [] : [value]), ...lines].flatMap((text) => [
    text,
    JSON.stringify(text).slice(1, -1),
    urlEncode(text),
    new URLSearchParams({ '': text }).toString().slice(1),
  ]);
}

export function secretsInUrl(value: string): string[] {
  return [...value.matchAll(URL_SECRET)].flatMap(([, password, token, parameter]) => {
    const secret = password ?? token ?? parameter ?? '';
    return [secret, urlDecode(secret)].filter((form) => !isOrdinary(form));
  });
}

/** Masking such a value would spoil honest output, and hide little. */
function isOrdinary(value: string): boolean {
  const shortest = /\d/.test(value) ? 6 : 8;
  if (value.length < shortest || ORDINARY_WORD.test(value) || NUMBER.test(value)) return true;
  return PATH.test(value) && !looksRandom(value);
}

/** Generated keys change between digits, capitals and small letters far more often than names do. */
function looksRandom(value: string): boolean {
  if (!/^[\w+/=-]{24,}$/.test(value) || ![/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(value))) {
    return false;
  }
  return (value.match(/[a-z]+|[A-Z]+|\d+/g) ?? []).length > value.length * 0.45;
}
