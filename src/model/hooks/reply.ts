/** What a hook answers, in the same words for every agent. */
export type Reply =
  /** `note` is for the person. */
  | { kind: 'allow'; note?: string }
  /** Sends the agent back, or denies its tool call. `reason` is for the agent. */
  | { kind: 'block'; reason: string };

export const ALLOW: Reply = { kind: 'allow' };
