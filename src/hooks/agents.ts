import { join } from 'node:path';
import { readText } from '../os/files.ts';

export const HOOK_AGENTS = ['claude', 'codex', 'gemini', 'cursor'] as const;
export type HookAgent = (typeof HOOK_AGENTS)[number];

export const HOOKS = ['prompt', 'stop', 'pre-tool-use'] as const;
export type Hook = (typeof HOOKS)[number];

/** Tells b3ubot's entries in an agent's settings from the person's. */
export const OWN_COMMAND = /b3ubot\S* hook (?:prompt|stop|pre-tool-use)\b/;

/** How one agent is told about hooks. Paths are from the workspace root. */
interface Wiring {
  title: string;
  settings: string;
  skills: string;
  events: Record<Hook, string>;
  /** Matches the tools that run a command or write a file. */
  tools: string;
  /** The workspace root, in the shell that runs a hook. */
  root: string;
  /** Holds the folder that it was started in, where its own can change. */
  projectVariable?: string;
  /** What its `timeout` counts in one second. */
  ticks: number;
  /** What the person must still do before it runs the hooks. */
  approval: string;
}

const CLAUDE_EVENTS = { prompt: 'UserPromptSubmit', stop: 'Stop', 'pre-tool-use': 'PreToolUse' };

export const WIRING: Record<HookAgent, Wiring> = {
  claude: {
    title: 'Claude Code',
    settings: '.claude/settings.json',
    skills: '.claude/skills',
    events: CLAUDE_EVENTS,
    tools: 'Bash|Write|Edit|MultiEdit|NotebookEdit',
    root: '"$CLAUDE_PROJECT_DIR"',
    projectVariable: 'CLAUDE_PROJECT_DIR',
    ticks: 1,
    approval:
      "start Claude Code anew in the project's root and trust it if asked; /hooks then lists the three hooks",
  },
  codex: {
    title: 'Codex',
    settings: '.codex/hooks.json',
    skills: '.agents/skills',
    events: CLAUDE_EVENTS,
    tools: 'Bash|apply_patch',
    root: '"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"',
    ticks: 1,
    approval:
      'start Codex, trust the project, and approve the three hooks in /hooks; until then it skips them in silence. When it asks to run b3ubot outside its sandbox, allow that',
  },
  gemini: {
    title: 'Gemini CLI',
    settings: '.gemini/settings.json',
    skills: '.agents/skills',
    events: { prompt: 'BeforeAgent', stop: 'AfterAgent', 'pre-tool-use': 'BeforeTool' },
    tools: 'run_shell_command|write_file|replace',
    // It puts the path in by itself, already quoted.
    root: '$GEMINI_PROJECT_DIR',
    projectVariable: 'GEMINI_PROJECT_DIR',
    ticks: 1000,
    approval:
      "start Gemini CLI in the project's root and trust it; a headless run needs GEMINI_CLI_TRUST_WORKSPACE=true",
  },
  cursor: {
    title: 'Cursor',
    settings: '.cursor/hooks.json',
    skills: '.agents/skills',
    events: { prompt: 'beforeSubmitPrompt', stop: 'stop', 'pre-tool-use': 'preToolUse' },
    tools: 'Shell|Write|Delete',
    root: '"$CURSOR_PROJECT_DIR"',
    projectVariable: 'CURSOR_PROJECT_DIR',
    ticks: 1,
    approval: 'trust this workspace in Cursor, and open a new chat',
  },
};

export function holdsOwnHooks(root: string, agent: HookAgent): boolean {
  return OWN_COMMAND.test(readText(join(root, WIRING[agent].settings)) ?? '');
}
