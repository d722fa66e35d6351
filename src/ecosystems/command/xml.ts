export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  text: string;
}

const TAG = /<(\/?)([^\s<>/!?"']+)(?=[\s/>])([^"'<>]*(?:(?:"[^"]*"|'[^']*')[^"'<>]*){0,100})>/y;
const ATTRIBUTE = /([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')|\S+/g;
const ENTITY = /&(?:#x([\da-f]{1,5})|#(\d{1,6})|(\w{2,4}));/gi;
const NAMED = new Map(Object.entries({ lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" }));
const SECTIONS = [
  ['<![CDATA[', ']]>'],
  ['<!--', '-->'],
  ['<?', '?>'],
  ['<!', '>'],
] as const;

/**
 * Visits each element as it closes, with those around it, and says whether the document was whole. An element
 * for which `take` returns true is left out of its parent, so that a large report is never held as one tree.
 */
export function scanXml(
  xml: string,
  take: (element: XmlElement, parents: readonly XmlElement[]) => boolean,
): boolean {
  const open: XmlElement[] = [];
  function addText(text: string): void {
    const current = open.at(-1);
    if (current) current.text += text;
  }

  for (let at = 0, start = xml.indexOf('<'); start >= 0; start = xml.indexOf('<', at)) {
    if (start > at) addText(decode(xml.slice(at, start)));
    const section = SECTIONS.find(([opening]) => xml.startsWith(opening, start));
    if (section) {
      const end = xml.indexOf(section[1], start);
      if (end < 0) return false;
      if (section === SECTIONS[0]) addText(xml.slice(start + section[0].length, end));
      at = end + section[1].length;
      continue;
    }

    TAG.lastIndex = start;
    const [tag, closes, name = '', rest = ''] = TAG.exec(xml) ?? [];
    if (tag === undefined) return false;
    at = start + tag.length;
    if (!closes) open.push({ name, attributes: parseAttributes(rest), children: [], text: '' });
    if (!closes && !rest.endsWith('/')) continue;
    const element = open.pop();
    if (element?.name !== name) return false;
    if (!take(element, open)) open.at(-1)?.children.push(element);
  }
  return open.length === 0;
}

function parseAttributes(text: string): Record<string, string> {
  const attributes: Record<string, string> = {};
  for (const [, name, double, single = ''] of text.matchAll(ATTRIBUTE))
    if (name) attributes[name] = decode(double ?? single);
  return attributes;
}

function decode(text: string): string {
  return text.replace(ENTITY, (entity, hex?: string, decimal?: string, name?: string) =>
    name
      ? (NAMED.get(name) ?? entity)
      : String.fromCodePoint(hex ? Number.parseInt(hex, 16) : Number(decimal)),
  );
}
