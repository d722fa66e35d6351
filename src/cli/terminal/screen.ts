import { durationText } from '../../core/wording.ts';
import { line, type Style, styleFor } from './style.ts';

export interface Stream {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
  rows?: number;
}

export interface Room {
  columns: number;
  rows: number;
}

const TICK_MS = 200;
const ERASE_LINE = '\r\x1b[K';

/** Lines of text, and at a terminal one more line under them that says what is running and for how long. */
export class Screen {
  readonly style: Style;
  readonly isLive: boolean;
  readonly #stream: Stream;
  readonly #isJobLog: boolean;
  #timer: NodeJS.Timeout | undefined;
  #task: { text: string; detail: string; since: number; until?: Date } = { text: '', detail: '', since: 0 };
  #panel: ((room: Room) => string[]) | undefined;
  /** The lines of the last drawing above the cursor's own. */
  #above = 0;

  constructor(stream: Stream, env: NodeJS.ProcessEnv) {
    this.#stream = stream;
    this.#isJobLog = isGitHubJob(env);
    this.isLive = stream.isTTY === true && env.TERM !== 'dumb';
    this.style = styleFor(stream.isTTY === true, env);
  }

  say(text: string): void {
    this.rest();
    this.#stream.write(`${this.#isJobLog ? withoutJobCommands(text) : text}\n`);
  }

  prompt(text: string): void {
    this.rest();
    this.#stream.write(text);
  }

  fits(text: string): boolean {
    return text.split('\n').length < (this.#stream.rows || 24) - 2;
  }

  /** Keeps these lines up to date under the text, until something else is said. */
  panel(draw: (room: Room) => string[]): void {
    this.#panel = draw;
    this.#timer ??= setInterval(() => this.#draw(), TICK_MS).unref();
  }

  /** With `until`, the clock counts down. */
  busy(text: string, until?: Date): void {
    this.#panel = undefined;
    this.#task = { text, detail: '', since: Date.now(), until };
    if (!this.isLive) return;
    this.#timer ??= setInterval(() => this.#draw(), TICK_MS).unref();
    this.#draw();
  }

  /** What the running task is doing now. */
  busyWith(detail: string): void {
    this.#task.detail = detail;
    if (!this.isLive) this.say(`  ${line(detail)}`);
  }

  rest(): void {
    if (!this.#timer) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#paint([]);
  }

  #draw(): void {
    const { text, detail, since, until } = this.#task;
    const clock = until
      ? durationText(Math.max(0, until.getTime() - Date.now()))
      : `${((Date.now() - since) / 1000).toFixed(1)} s`;
    const whole = line(`  ${text} ${clock}  ${detail}`);

    const room = { columns: (this.#stream.columns || 80) - 1, rows: this.#stream.rows || 24 };
    this.#paint(this.#panel?.(room) ?? [this.style.dim(fitted(whole, room.columns))]);
  }

  #paint(lines: readonly string[]): void {
    this.#stream.write(ERASE_LINE + `\x1b[A${ERASE_LINE}`.repeat(this.#above) + lines.join('\n'));
    this.#above = Math.max(0, lines.length - 1);
  }
}

/** A line that wraps could not be erased. Characters beyond Latin are counted as two columns wide. */
export function fitted(text: string, columns: number): string {
  let room = columns;
  const kept = [...text].filter((character) => {
    room -= character > '\u052f' ? 2 : 1;
    return room >= 0;
  });
  return kept.join('');
}

export function isGitHubJob(env: NodeJS.ProcessEnv): boolean {
  return env.GITHUB_ACTIONS === 'true';
}

/** GitHub's runner obeys `::` at the start of a line of output, however far indented, and `##[` anywhere in it. */
export function withoutJobCommands(text: string): string {
  return text.replace(/^([^\S\n]*)::/gm, '$1:\\x3a').replaceAll('##[', '##\\x5b');
}
