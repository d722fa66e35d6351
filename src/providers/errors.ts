import { CONFIG_FILE } from '../core/config/schema.ts';
import type { UsageLimit } from '../core/errors.ts';
import { EnvironmentError } from '../core/errors.ts';
import { firstLine } from '../core/text.ts';
import { type Setup, settingPath, timeLimitSeconds } from './kind.ts';
import { parseResetTime } from './reset-time.ts';

export const SMALLER_TASK = 'ask for a smaller change, or use another model';

/** The provider timed out or crashed. What it had edited by then is still worth judging. */
export class UnfinishedError extends EnvironmentError {
  /** The message without the provider's own words. */
  readonly summary: string;

  constructor(summary: string, next: string, said = '') {
    super(summary + (said && ` Its output ends:\n${said}`), next);
    this.summary = summary;
  }
}

/** The provider would not take the login or the key. */
export class LoginError extends EnvironmentError {}

/** The provider is out of quota for now. */
export class UsageLimitError extends EnvironmentError {
  override readonly limit: UsageLimit;
  readonly resetsAt: Date | undefined;

  constructor(provider: string, said: string, resetsAt: Date | undefined) {
    const until = resetsAt ? `, which resets at ${clockTime(resetsAt)}` : '';
    super(
      `The provider ${provider} is at its usage limit${until}.${said && ` It said: ${said}`}`,
      `${resetsAt ? `after ${clockTime(resetsAt)}` : 'later'}, run this again`,
    );
    this.limit = { provider, resets_at: resetsAt?.toISOString() ?? null };

    this.resetsAt = resetsAt;
  }
}

/** "17:00" for today, else "2027-01-03 17:00", in the local zone. */
export function clockTime(time: Date): string {
  const local = new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString();
  const isToday = time.toDateString() === new Date().toDateString();
  return local.slice(isToday ? 11 : 0, 16).replace('T', ' ');
}

export function timedOut(setup: Setup, said = ''): UnfinishedError {
  return new UnfinishedError(
    `The provider ${setup.name} timed out after ${timeLimitSeconds(setup)} s.`,
    `raise ${settingPath(setup, 'timeout')} in ${CONFIG_FILE}, then run this again`,
    said,
  );
}

const LIMIT =
  /usage.?limit|rate.?limit|(?:hit|reached) your [\w -]*limit|(?<!disk )quota|resource.exhausted|too many requests|\b429\b|out of (?:credits|extra usage)|credit balance|insufficient (?:credits|balance)|spend cap/i;
const LOGIN =
  /\b401\b|unauthori[sz]ed|authenticat|not logged in|\/login\b|(?:invalid|incorrect|missing) (?:x-)?api.key|api key (?:is missing|not valid)/i;

/** Most agents have no code for a limit, only the words of their error. */
export function describesLimit(error: string): boolean {
  return LIMIT.test(error);
}

export function describesLogin(error: string): boolean {
  return LOGIN.test(error);
}

/** Quotes the line that tells of the limit, and reads the reset time from all that was said. */
export function limitError({ name }: Setup, said: string, resetsAt?: Date): UsageLimitError {
  const lines = said.split('\n');
  const line = lines.find(describesLimit) ?? lines.at(-1) ?? '';
  return new UsageLimitError(name, firstLine(line), resetsAt ?? parseResetTime(said, new Date()));
}

export function loginError({ name }: Setup, said: string, next: string): LoginError {
  const line = said.split('\n').find(describesLogin) ?? said;
  return new LoginError(
    `The provider ${name} could not log in: ${firstLine(line)}`,
    `${next}, then run this again`,
  );
}
