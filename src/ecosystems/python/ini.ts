import type { ByTopic } from '../../verify/guard/topics.ts';
import { graftPieces, sortPieces } from '../merge.ts';

/** How the titles of the sections start. */
export const INI_SECTIONS: ByTopic<string> = {
  python: ['tool:pytest', 'pytest', 'coverage:'],
  mypy: ['mypy'],
  other_suite: ['tox', 'testenv'],
  other_checker: ['flake8', 'pycodestyle', 'pylint', 'isort'],
};

export function graftIni(titles: readonly string[]) {
  const isTestSide = (section: string): boolean => titles.some((title) => section.startsWith(`[${title}`));
  return (before: string, after: string): string | undefined =>
    graftPieces(before, after, (text) => sortPieces(text.split(/^(?=\[)/m), isTestSide));
}
