import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../src/cli/program.ts';

const PAGES = ['.', 'docs', 'bench', 'assets/skill', 'assets/skill/handlers']
  .filter(existsSync)
  .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
  .filter((path) => path.endsWith('.md'));

const matches = (path, pattern) =>
  [...readFileSync(path, 'utf8').matchAll(pattern)].map(([, found]) => found);
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

test.each(PAGES)('every link in %s leads somewhere', (page) => {
  const broken = matches(page, /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(dirname(page), file) : page;
    return (
      !existsSync(target) ||
      (anchor &&
        !matches(target, /^#+ (.+)/gm)
          .map(anchorOf)
          .includes(anchor))
    );
  });
  expect(broken).toEqual([]);
});

test.each(PAGES)('every command and flag in %s exists', (page) => {
  const childOf = (command, word) => command.commands.find((child) => child.name() === word);
  const unknown = matches(page, /(?:`|^\$ )b3ubot ([a-z][^`#&|\n]*)/gm).filter((line) => {
    const [first, ...words] = line.trim().split(' ');
    const command = childOf(createProgram(), first);
    const flags =
      command && [command, ...command.commands].flatMap(({ options }) => options.map(({ long }) => long));
    return !flags || words.some((word) => /^--(?!help)\w/.test(word) && !flags.includes(word));
  });
  expect(unknown).toEqual([]);
});

test('the README lists every page of the manual', () => {
  const pages = PAGES.filter((page) => dirname(page) === 'docs');
  expect(matches('README.md', /^\| \[.+?\]\((.+?)\)/gm).sort()).toEqual(pages.sort());
});
