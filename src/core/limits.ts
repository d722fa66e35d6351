import { UsageError } from './errors.ts';

const KB = 1024;
export const MB = 1024 * KB;

/** Every stated limit. Each is far above real use, and is checked before the work that it bounds. */
export const LIMITS = {
  stepFileBytes: MB,
  gates: 500,
  configBytes: 64 * KB,
  yamlAliases: 200,
  yamlDepth: 32,
  /** With every alias written out. */
  yamlValues: 100_000,
  ledgerBytes: MB,
  ledgerColumns: 32,
  proposalBytes: 50 * MB,
  pastedLines: 20_000,
  reportBytes: 64 * MB,
  agentSettingsBytes: MB,
  hookPayloadBytes: 10 * MB,
  /** Of a person's message, which is searched for the names of tests. */
  messageCharacters: 20_000,
} as const;

/** "64 KB", "50 MB". */
export function sizeText(bytes: number): string {
  return bytes < MB ? `${Math.ceil(bytes / KB)} KB` : `${Math.ceil((bytes / MB) * 10) / 10} MB`;
}

export function requireSize(path: string, text: string, limit: number, next: string): void {
  const bytes = Buffer.byteLength(text);
  if (bytes > limit) {
    throw new UsageError(
      `${path}:1: the file is ${sizeText(bytes)}, over the limit of ${sizeText(limit)}.`,
      next,
    );
  }
}
