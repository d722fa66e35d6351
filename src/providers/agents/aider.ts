import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addUsage } from '../progress.ts';
import { agent, VENDOR_VARIABLES } from './preset.ts';

/** Told `--yes-always`, it would otherwise commit, fetch each URL in the prompt and open a browser. */
const SWITCHED_OFF = [
  ...['auto-commits', 'dirty-commits', 'gitignore', 'detect-urls', 'suggest-shell-commands', 'check-update'],
  ...['analytics', 'show-model-warnings', 'show-release-notes', 'pretty', 'stream', 'fancy-input'],
];

const TOKENS = /^Tokens: ([\d.]+k?) sent.* ([\d.]+k?) received/;
const COST = /(?:^|received\. )Cost: \$([\d.]+) message/;
const API_ERROR = /^litellm\.\w+Error/;

export const aider = agent({
  program: 'aider',
  install: 'pipx install aider-chat',
  needs: () => [...VENDOR_VARIABLES, 'AIDER_*', 'LITELLM_*'],
  leftovers: ['.aider*', '.aider*/**'],
  form({ role, prompt, tmp }) {
    const message = join(tmp, 'message.md');
    writeFileSync(message, prompt);
    return {
      options: [
        ['--message-file', message],
        ['--yes-always'],
        ...SWITCHED_OFF.map((name) => [`--no-${name}`] as const),
        ...(role === 'review' ? ([['--chat-mode', 'ask'], ['--dry-run']] as const) : []),
      ],
      // It wraps what it prints, which would break a line of JSON.
      env: { COLUMNS: '100000' },
    };
  },
  /** Each answer is followed by its count of tokens. The exit code says nothing. */
  reader(output) {
    let unfinished = '';
    return (line) => {
      output.show(line);
      const [, sent, received] = TOKENS.exec(line) ?? [];
      const [, cost] = COST.exec(line) ?? [];
      if (cost) output.usage = addUsage(output.usage, { usd: Number(cost) });
      if (API_ERROR.test(line)) output.failure = line;
      if (sent && received) {
        const usage = { input_tokens: parseAmount(sent), output_tokens: parseAmount(received) };
        output.usage = addUsage(output.usage, usage);
        output.answer = unfinished.trim();
        output.failure = undefined;
        unfinished = '';
      } else {
        unfinished += `${line}\n`;
      }
    };
  },
});

/** "950", "2.4k". */
function parseAmount(rounded: string): number {
  return Math.round(Number.parseFloat(rounded) * (rounded.endsWith('k') ? 1000 : 1));
}
