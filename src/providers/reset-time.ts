const LEAD = String.raw`\b(?:again|resets?|retry|until|access|available)\b[^.\d\n]{0,20}?`;
const AMOUNT = String.raw`(\d+(?:\.\d+)?) ?(ms|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])`;
const DAY = String.raw`(?<month>[a-z]{3})[a-z]* (?<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?<year>\d{4}),? )?(?:at )?`;
const CLOCK = String.raw`(?<hour>\d\d?)(?=:\d\d|\s?[ap]m)(?::(?<minute>\d\d)(?::(?<second>\d\d))?)?\s?(?<half>[ap]m)?(?<utc> \(?UTC)?`;

const TIMESTAMP = new RegExp(
  String.raw`${LEAD}(\d{4}-\d\d-\d\d)(?:T| at | )(\d\d:\d\d(?::[\d.]*\d)?) ?(Z|UTC|[+-]\d\d:?\d\d)?`,
  'i',
);
const EPOCH = new RegExp(String.raw`${LEAD}(\d{10})\b`, 'i');
const DURATION = new RegExp(`${LEAD}((?:${AMOUNT}(?:,? (?:and )?)?)+)`, 'i');
const TIME_OF_DAY = new RegExp(`${LEAD}(?:${DAY})?${CLOCK}`, 'i');

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };
/** A time is cut to the minute, so one that has only just passed still means today. */
const JUST_PASSED_MS = 5 * 60_000;

/** When a limit ends, from words such as "try again at 5pm", "reset after 2h3m" or a timestamp. */
export function parseResetTime(said: string, now: Date): Date | undefined {
  const time = parseTimestamp(said) ?? parseDuration(said, now) ?? parseTimeOfDay(said, now);
  return time && !Number.isNaN(time.getTime()) ? time : undefined;
}

function parseTimestamp(said: string): Date | undefined {
  const [, day, clock, zone = ''] = TIMESTAMP.exec(said) ?? [];
  if (day) return new Date(`${day}T${clock}${zone.replace(/utc/i, 'Z')}`);
  const [, seconds] = EPOCH.exec(said) ?? [];
  return seconds ? new Date(Number(seconds) * 1000) : undefined;
}

function parseDuration(said: string, now: Date): Date | undefined {
  const spelled = said.replace(/retry-after: *(\d+)\b/i, 'retry after $1s');
  const amounts = DURATION.exec(spelled)?.[1]?.toLowerCase().matchAll(new RegExp(AMOUNT, 'g'));
  if (!amounts) return undefined;
  const parts = [...amounts].map(
    ([, amount, unit = '']) => Number(amount) * (unit === 'ms' ? 1 : (UNIT_MS[unit.charAt(0)] ?? 0)),
  );
  return new Date(parts.reduce((sum, part) => sum + part, now.getTime()));
}

/** The next such time, in the local zone unless UTC is named. */
function parseTimeOfDay(said: string, now: Date): Date | undefined {
  const {
    month = '',
    day,
    year,
    hour,
    minute = 0,
    second = 0,
    half,
    utc,
  } = TIME_OF_DAY.exec(said.toLowerCase())?.groups ?? {};
  if (hour === undefined || Number(hour) > 23 || (day && !MONTHS.includes(month))) return undefined;
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
  const candidates = [-1, 0, 1].map((step) => {
    const date: [number, number, number] = day
      ? [Number(year ?? now.getFullYear() + step), MONTHS.indexOf(month), Number(day)]
      : [now.getFullYear(), now.getMonth(), now.getDate() + step];
    const fields = [...date, hours, Number(minute), Number(second)] as const;
    return utc ? new Date(Date.UTC(...fields)) : new Date(...fields);
  });
  return candidates.find((time) => time.getTime() > now.getTime() - JUST_PASSED_MS);
}
