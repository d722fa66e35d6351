import { SaxesParser } from 'saxes';

export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  text: string;
  /** Where its opening tag ends, and where its closing tag starts. */
  start: number;
  end: number;
}

/** Version 1.1 has references to control characters, such as `&#27;`. */
const OPTIONS = { defaultXMLVersion: '1.1', forceXMLVersion: true, xmlns: false } as const;

/** Runners write control characters, which XML forbids, so only the nesting is checked. */
class LenientParser extends SaxesParser<typeof OPTIONS> {
  override fail(): this {
    return this;
  }
}

/**
 * Visits each element as it closes, with those around it, and says whether the document was whole. An element
 * for which `take` returns true is left out of its parent, so that a large report is never held as one tree.
 */
export function scanXml(
  xml: string,
  take: (element: XmlElement, parents: readonly XmlElement[]) => boolean,
): boolean {
  const parser = new LenientParser(OPTIONS);
  const open: XmlElement[] = [];
  let isNested = true;
  function addText(text: string): void {
    const current = open.at(-1);
    if (current) current.text += text;
  }
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('opentag', ({ name, attributes }) => {
    open.push({ name, attributes, children: [], text: '', start: parser.position, end: parser.position });
  });
  parser.on('closetag', ({ name, isSelfClosing }) => {
    const element = open.pop();
    if (!element) return;
    if (!isSelfClosing) element.end = xml.lastIndexOf('</', parser.position - 1);
    isNested &&= isSelfClosing || xml.startsWith(name, element.end + 2);
    if (!take(element, open)) open.at(-1)?.children.push(element);
  });
  parser.write(xml).close();
  return isNested && open.length === 0;
}
