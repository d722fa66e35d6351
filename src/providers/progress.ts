import { stripVTControlCharacters } from 'node:util';
import { firstLine } from '../core/text.ts';
import type { Usage } from '../core/usage.ts';
import type { Setup } from './kind.ts';
import type { Request } from './provider.ts';

/** Shows the person the first line of `text`, unless it is blank. */
export function showActivity(request: Request, text: string): void {
  const line = firstLine(request.mask(stripVTControlCharacters(text)));
  if (line) request.onActivity(line.replaceAll(`${request.folder}/`, ''));
}

/** "Edit src/a.ts". Every agent has its own name for what a tool works on. */
export function toolActivity(tool: string, input: unknown): string {
  const subjects = ['file_path', 'filePath', 'command', 'pattern', 'path', 'dir_path', 'text', 'glob'].map(
    (key): unknown => Object(input)[key],
  );
  return `${tool} ${subjects.find((subject) => typeof subject === 'string') ?? ''}`;
}

/** Records the usage, priced from the config where the provider named no cost. */
export function reportUsage({ settings }: Setup, request: Request, usage: Usage): void {
  const { input_tokens: input, output_tokens: output, usd } = usage;
  const price = settings.usd_per_million;
  const priced = price && usd === undefined && input !== undefined && output !== undefined;
  request.onUsage(priced ? { ...usage, usd: (input * price.input + output * price.output) / 1e6 } : usage);
}

/** A figure that neither side knows stays unknown. */
export function addUsage(sum: Usage | undefined, more: Usage): Usage {
  const total = { ...sum };
  for (const figure of ['input_tokens', 'output_tokens', 'usd'] as const) {
    if (more[figure] !== undefined) total[figure] = (total[figure] ?? 0) + more[figure];
  }
  return total;
}
