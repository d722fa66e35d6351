import type { Usage } from '../core/usage.ts';
import type { Exec } from '../os/exec.ts';
import type { SavedConversation } from '../store/egress.ts';

export interface Request {
  /** A `review` may not write. A `draft` may write the step file, or answer with its text. */
  role: 'draft' | 'edit' | 'review';
  /** Names the call for scripted replies: `draft`, `execute`, `repair-1`, `review-1`. */
  scenario: string;
  /** For a proposal that was sent back, and is in the copy: how many the unit has had sent back. */
  revision?: number;
  prompt: string;
  /** A scratch copy of the tree, and a git repository of its own. What changes here is the proposal. */
  folder: string;
  /** The files of the copy that the provider may be shown, from its root. */
  files: readonly string[];
  /** An empty folder outside the copy, removed after the call. */
  tmp: string;
  exec: Exec;
  signal: AbortSignal;
  /** Hides secrets in text that is about to leave the machine. */
  mask(text: string): string;
  /** Tells the person, in one line, what the provider is doing. */
  onActivity(line: string): void;
  /** Records text beyond the prompt, such as a tool's result, before it is sent. */
  onSend(text: string): void;
  /** Records all that the call has used so far. Throws once that is over the budget. */
  onUsage(usage: Usage): void;
  /** The conversation of the unit's last call, for a provider that can go on with one. */
  conversation?: SavedConversation;
  onConversation(conversation: SavedConversation): void;
}

export interface ProviderReply {
  text: string;
  /** The reason, if the provider gave up. */
  gaveUp?: string;
}

export interface Provider {
  name: string;
  /** The name as people see it, such as "mock (scripted)". */
  label: string;
  /** Globs for files that the provider keeps for itself in the copy. They are no part of a proposal. */
  leftovers: readonly string[];
  /** What the person should know before the first call, such as who pays. */
  notice?: string;
  /** A person may take as long as they like. */
  isPerson?: boolean;
  /** Throws an `EnvironmentError` that names the cause when no whole reply came. */
  call(request: Request): Promise<ProviderReply>;
}

/** The person at the terminal, relaying a prompt to a chat window and the reply back. */
export type Relay = (prompt: string) => Promise<string>;

export const NO_REASON = 'no reason was given';

/** Models like to dress the line up as Markdown. */
const GIVE_UP_LINE = /^[ \t>#*_`-]*GIVE UP[*_`]*:[*_]*(.*)/ms;

/** An answer gives up by ending on `GIVE UP: <reason>`. The words earlier in it are only a quotation. */
export function parseReply(text: string): ProviderReply {
  const paragraphs = text.trim().split(/\n\s*\n/);
  const reason = GIVE_UP_LINE.exec(paragraphs.at(-1) ?? '')?.[1];
  if (reason === undefined) return { text };
  return { text, gaveUp: reason.replace(/(?:\n```|\*\*)$/, '').trim() || NO_REASON };
}
