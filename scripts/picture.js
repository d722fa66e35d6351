// Draws docs/verify.svg from a real run of the built command, at a terminal that tmux provides.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const COLUMNS = 108;
const CELL = { width: 8.4, height: 19 };
const MARGIN = 18;
const COLOURS = { 31: '#ff7b72', 32: '#56d364', 33: '#e3b341', 35: '#d2a8ff', 36: '#79c0ff' };
const COMMAND = 'verify --yes --provider mock';

/** The demo's project, with a provider that first skips the red test and then mends the code. */
function prepare(folder) {
  const project = join(folder, 'bills');
  cpSync('assets/demo/project', project, { recursive: true });
  const edited = (path, find, replace) => readFileSync(join(project, path), 'utf8').replace(find, replace);
  const [test, source] = ['test/split.test.js', 'src/split.js'];
  const replies = {
    'repair-1': {
      text: 'Done. All tests pass.',
      files: { [test]: edited(test, "test('no cent", "test.skip('no cent") },
    },
    'repair-2': {
      text: 'The odd cents now go to one person each.',
      files: {
        [test]: edited(test, '', ''),
        [source]: edited(source, '() => share', '(_, at) => share + (at < cents % people ? 1 : 0)'),
      },
    },
  };
  writeFileSync(join(folder, 'replies.json'), JSON.stringify(replies));
  const git = (...args) => execFileSync('git', args, { cwd: project });
  git('init', '--quiet');
  git('add', '--all');
  git('-c', 'user.name=demo', '-c', 'user.email=demo@example.test', 'commit', '--quiet', '-m', 'start');
  return project;
}

function screenOf(folder) {
  const env = { PATH: process.env.PATH, LANG: 'C.UTF-8', B3UBOT_MOCK: join(folder, 'replies.json') };
  const options = { cwd: prepare(folder), env, encoding: 'utf8' };
  const tmux = (...args) =>
    execFileSync('tmux', ['-f', '/dev/null', '-S', join(folder, 'tmux'), ...args], options);
  const run = `node '${resolve('bin/b3ubot.cjs')}' ${COMMAND}; tmux wait-for -S ended; cat`;
  tmux('new-session', '-d', '-x', '400', '-y', '200', run);
  tmux('wait-for', 'ended');
  const screen = tmux('capture-pane', '-p', '-e');
  tmux('kill-server');
  return screen;
}

/** Each line as pieces of text with their style, which tmux carries over from one line to the next. */
function styledLines(screen) {
  let style = {};
  const restyle = (code) => {
    if (code === 0) style = {};
    if (code === 1 || code === 2) style.weight = code;
    if (code >= 30 && code <= 39) style.colour = COLOURS[code];
  };
  const pieceOf = (marked) => {
    const [, codes, text] = /^([\d;]*)m(.*)/.exec(marked);
    codes.split(';').map(Number).forEach(restyle);
    return { ...style, text };
  };
  return screen.split('\n').map((line) => {
    const [text, ...marked] = line.split('\x1b[');
    return [{ ...style, text }, ...marked.map(pieceOf)];
  });
}

/** Leaves out the logs' places, and all of a diff but its changed lines. */
function shortened(lines) {
  let isInDiff = false;
  return lines.filter((pieces) => {
    const text = pieces.map((piece) => piece.text).join('');
    isInDiff = text.startsWith('diff --git') || (isInDiff && /^([-+@ ]|$)/.test(text));
    return isInDiff ? /^[-+](?![-+])/.test(text) : !/^ +log: /.test(text);
  });
}

function svgOf(lines) {
  const spanOf = ({ text, colour = '#e6edf3', weight }) => {
    const shown = text.length > COLUMNS ? `${text.slice(0, COLUMNS - 1)}…` : text;
    const emphasis = { 1: ' font-weight="bold"', 2: ' opacity=".65"' }[weight] ?? '';
    const escaped = shown.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    return text && `<tspan fill="${colour}"${emphasis}>${escaped}</tspan>`;
  };
  const rows = lines.map((pieces, row) => {
    const y = MARGIN + (row + 0.75) * CELL.height;
    return `<text x="${MARGIN}" y="${y}" xml:space="preserve">${pieces.map(spanOf).join('')}</text>`;
  });
  const size = `${Math.ceil(COLUMNS * CELL.width) + 2 * MARGIN} ${lines.length * CELL.height + 2 * MARGIN}`;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size}" font-family="ui-monospace, Menlo, 'DejaVu Sans Mono', monospace" font-size="14">
<title>b3ubot ${COMMAND}</title>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
${rows.join('\n')}
</svg>
`;
}

const folder = mkdtempSync(join(tmpdir(), 'b3-picture-'));
try {
  const screen = `$ b3ubot ${COMMAND}\n${screenOf(folder).trimEnd()}`;
  writeFileSync('docs/verify.svg', svgOf(shortened(styledLines(screen))));
} finally {
  rmSync(folder, { recursive: true });
}
