import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Setup } from '../kind.ts';
import { addUsage } from '../progress.ts';
import { parseReply } from '../provider.ts';
import type { AgentOption, Preset } from './preset.ts';
import {
  cloudVariables,
  configuredModel,
  pickVariables,
  readDotenv,
  readSettingsFile,
  VENDOR_VARIABLES,
} from './profile.ts';

/** Told `--yes-always`, it would otherwise commit, fetch each URL in the prompt and open a browser. */
const SWITCHED_OFF = [
  ...['auto-commits', 'dirty-commits', 'gitignore', 'detect-urls', 'suggest-shell-commands', 'check-update'],
  ...['analytics', 'show-model-warnings', 'show-release-notes', 'pretty', 'stream', 'fancy-input'],
];

const TOKENS = /^Tokens: ([\d.]+k?) sent.* ([\d.]+k?) received/;
const COST = /(?:^|received\. )Cost: \$([\d.]+) message/;
const API_ERROR = /^litellm\.\w+Error/;
const TOKEN_LIMIT = /^Model \S+ has hit a token limit/;

/** It has git ignore its own settings, so the copy lacks them. */
const SETTINGS_FILES = {
  '--config': '.aider.conf.yml',
  '--model-settings-file': '.aider.model.settings.yml',
  '--model-metadata-file': '.aider.model.metadata.json',
};

export const aider: Preset = {
  program: 'aider',
  install: 'pipx install aider-chat',
  login: () => "check the key of its model's vendor",
  needs: neededVariables,
  leftovers: ['.aider*', '.aider*/**'],
  environment: (setup) => ({
    ...pickVariables(readDotenv(setup, '.env'), neededVariables(setup)),
    // It wraps what it prints, which would break a line of JSON.
    COLUMNS: '100000',
    // It opens each URL in an error.
    BROWSER: 'true',
  }),
  options({ workspace }, { role, prompt, tmp, files }) {
    const fileOption = (flag: string, name: string, text: string): AgentOption => {
      writeFileSync(join(tmp, name), text);
      return [flag, join(tmp, name)];
    };
    return [
      fileOption('--message-file', 'message.md', prompt),
      ...Object.entries(SETTINGS_FILES).flatMap(([flag, name]) => {
        const text = !files.includes(name) && readSettingsFile(workspace, name);
        return text ? [fileOption(flag, name, text)] : [];
      }),
      ['--yes-always'],
      ...SWITCHED_OFF.map((name) => [`--no-${name}`] as const),
      ...(role === 'review' ? ([['--chat-mode', 'ask'], ['--dry-run']] as const) : []),
    ];
  },
  /** Each answer is followed by its count of tokens. The exit code says nothing. */
  reader(output) {
    let unfinished = '';
    return (line) => {
      output.show(line);
      const [, sent, received] = TOKENS.exec(line) ?? [];
      const [, cost] = COST.exec(line) ?? [];
      if (cost) output.usage = addUsage(output.usage, { usd: Number(cost) });
      if (TOKEN_LIMIT.test(line)) output.cutOff = true;
      if (API_ERROR.test(line) || TOKEN_LIMIT.test(line)) output.failure = line;
      if (sent && received) {
        const usage = { input_tokens: parseAmount(sent), output_tokens: parseAmount(received) };
        output.usage = addUsage(output.usage, usage);
        // It asks again when an answer names a file, even one that gives up.
        if (parseReply(output.answer).gaveUp === undefined) output.answer = unfinished.trim();
        if (!output.cutOff) output.failure = undefined;
        unfinished = '';
      } else {
        unfinished += `${line}\n`;
      }
    };
  },
};

function neededVariables(setup: Setup): string[] {
  const saved = [setup.workspace, setup.shell.HOME].map(
    (folder) => /^model: *(.+)/m.exec(readSettingsFile(folder, SETTINGS_FILES['--config']))?.[1],
  );
  const models = [
    configuredModel(setup),
    readDotenv(setup, '.env').AIDER_MODEL,
    setup.shell.AIDER_MODEL,
    ...saved,
  ];
  return [
    ...VENDOR_VARIABLES,
    'AIDER_*',
    'LITELLM_*',
    ...cloudVariables([models.find(Boolean)?.split('/')[0]]),
  ];
}

/** "950", "2.4k". */
function parseAmount(rounded: string): number {
  return Math.round(Number.parseFloat(rounded) * (rounded.endsWith('k') ? 1000 : 1));
}
