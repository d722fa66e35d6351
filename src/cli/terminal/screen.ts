import { durationText } from '../../core/wording.ts';
import { line, type Style, styleFor } from './style.ts';

export interface Stream {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
  rows?: number;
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

  /** With `until`, the clock counts down. */
  busy(text: string, until?: Date): void {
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
    this.#stream.write(ERASE_LINE);
  }

  #draw(): void {
    const { text, detail, since, until } = this.#task;
    const clock = until
      ? durationText(Math.max(0, until.getTime() - Date.now()))
      : `${((Date.now() - since) / 1000).toFixed(1)} s`;
    const whole = line(`  ${text} ${clock}  ${detail}`);
    // A line that wraps could not be erased. Characters beyond Latin are counted as two columns wide.
    let room = (this.#stream.columns || 80) - 1;
    const fitted = [...whole].filter((character) => {
      room -= character > '\u052f' ? 2 : 1;
      return room >= 0;
    });
    this.#stream.write(`${ERASE_LINE}${this.style.dim(fitted.join(''))}`);
  }
}

export function isGitHubJob(env: NodeJS.ProcessEnv): boolean {
  return env.GITHUB_ACTIONS === 'true';
}

/** GitHub's runner obeys `::` at the start of a line of output, however far indented, and `##[` anywhere in it. */
export function withoutJobCommands(text: string): string {
  return text.replace(/^([^\S\n]*)::/gm, '$1:\\x3a').replaceAll('##[', '##\\x5b');
}
