import { isUtf8 } from 'node:buffer';

const ESCAPE_BASE = 0xdc00;
const ESCAPED = /([\udc80-\udcff])/u;

/** A file name need not be UTF-8. Its bytes then become lone surrogates, as in Python, so that none is lost. */
export function decodePath(bytes: Buffer, start = 0, end = bytes.length): string {
  const text = bytes.toString('utf8', start, end);
  const name = bytes.subarray(start, end);
  if (!text.includes('\uFFFD') || isUtf8(name)) return text;
  const escapePart = (part: Buffer): string =>
    isUtf8(part)
      ? part.toString()
      : String.fromCharCode(...[...part].map((byte) => (byte < 0x80 ? byte : ESCAPE_BASE + byte)));
  return name
    .toString('latin1')
    .split('/')
    .map((part) => escapePart(Buffer.from(part, 'latin1')))
    .join('/');
}

/** Text that holds decoded paths, as the system takes it. */
export function encodePath(text: string): string | Buffer {
  if (!ESCAPED.test(text)) return text;
  const parts = text.split(ESCAPED);
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(part))),
  );
}
