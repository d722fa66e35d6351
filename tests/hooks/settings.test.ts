import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HOOK_AGENTS } from '../../src/hooks/agents.ts';
import { hookSettings } from '../../src/hooks/install/entries.ts';
import { SettingsFile } from '../../src/hooks/install/settings.ts';

const OURS = hookSettings('claude', 'b3ubot', 600);
const open = (text) => new SettingsFile('settings.json', text);
const THEIRS = { type: 'command', command: 'say done' };

describe('installing, then uninstalling, gives the same bytes back', () => {
  test.each([
    ['one line', '{"model":"opus","hooks":{"Stop":[{"hooks":[{"command":"x"}]}]}}'],
    ['a BOM, CRLF and tabs', '\uFEFF{\r\n\t"model": "opus"\r\n}\r\n'],
    ['comments', '// mine\n{\n  "a": 1, // one\n  "b": [1,2] // two\n  /* end */\n}\n'],
    ['only a comment inside', '{\n  // nothing yet\n}\n'],
    ['a trailing comma', '{\n  "a": 1,\n}\n'],
    ['a number that JSON.parse would round', '{ "id": 12345678901234567890 }'],
  ])('%s', (_, text) => {
    const installed = open(text).withHooks(OURS);
    expect(installed.text).toContain('b3ubot hook stop');
    expect(installed.withoutHooks().text).toBe(text);
  });

  test('any settings, and installing twice is installing once', () => {
    const entries = fc.array(fc.constant({ hooks: [THEIRS] }), { minLength: 1, maxLength: 2 });
    const hooks = fc.dictionary(fc.constantFrom('Stop', 'PreToolUse', 'SessionEnd'), entries, { minKeys: 1 });
    const settings = fc.record(
      { env: fc.jsonValue({ maxDepth: 2 }), hooks, z: fc.string() },
      { requiredKeys: ['z'] },
    );
    const property = fc.property(settings, fc.constantFrom(0, 2, 4, '\t'), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      const installed = open(text).withHooks(OURS);
      const merged = JSON.parse(installed.text);
      expect(merged.hooks.Stop).toEqual([...(value.hooks?.Stop ?? []), OURS.entries.Stop]);
      expect(installed.withHooks(OURS).text).toBe(installed.text);
      expect(installed.withoutHooks().text).toBe(text);
    });
    fc.assert(property, { seed: 6, numRuns: 100 });
  });
});

test.each(HOOK_AGENTS)('a new file for %s is plain, indented JSON that uninstalls to nothing', (agent) => {
  const settings = hookSettings(agent, 'b3ubot', 600);
  const file = open(undefined).withHooks(settings);
  const hooks = Object.fromEntries(
    Object.entries(settings.entries).map(([event, entry]) => [event, [entry]]),
  );
  expect(file.text).toBe(`${JSON.stringify({ ...settings.header, hooks }, null, 2)}\n`);
  expect(file.withoutHooks().saysMoreThan(settings.header)).toBe(false);
});

test("an older entry is replaced, and the person's command in the same group is kept", () => {
  const old = { type: 'command', command: 'npx b3ubot hook stop' };
  const file = open(JSON.stringify({ hooks: { Stop: [{ hooks: [old, THEIRS] }] } })).withHooks(OURS);
  expect(JSON.parse(file.text).hooks.Stop).toEqual([{ hooks: [THEIRS] }, OURS.entries.Stop]);
});

test.each([
  ['{\n"a": 1\n"b": 2}', 'settings.json:3: this is not JSON (CommaExpected).'],
  ['[]', 'settings.json:1: this is not a JSON object.'],
  ['{"hooks": []}', 'settings.json:1: `hooks` must be an object.'],
  ['{"hooks": {\n"Stop": "x"}}', 'settings.json:2: `hooks.Stop` must be an array.'],
  ['{"hooks": {},\n"hooks": {}}', 'settings.json:2: `hooks` is given twice.'],
])('%j is refused', (text, message) => {
  expect(() => open(text).withHooks(OURS)).toThrow(message);
});
