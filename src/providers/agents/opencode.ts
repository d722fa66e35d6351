import * as z from 'zod/mini';
import { addUsage, toolActivity } from '../progress.ts';
import { agent, onEvent, VENDOR_VARIABLES } from './preset.ts';

const tokens = z.object({
  input: z.number(),
  output: z.number(),
  reasoning: z.number(),
  cache: z.object({ read: z.number(), write: z.number() }),
});

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal('tool_use'),
    part: z.object({ tool: z.string(), state: z.object({ input: z.optional(z.unknown()) }) }),
  }),
  z.object({ type: z.literal('step_finish'), part: z.object({ cost: z.number(), tokens }) }),
  z.object({
    type: z.literal('error'),
    error: z.object({ name: z.string(), data: z.optional(z.object({ message: z.optional(z.string()) })) }),
  }),
]);

export const opencode = agent({
  program: 'opencode',
  install: 'npm install -g opencode-ai',
  needs: () => [...VENDOR_VARIABLES, 'OPENCODE_API_KEY', 'OPENCODE_CONFIG*', 'OPENCODE_DISABLE_*'],
  leftovers: [
    '.git/opencode',
    '.opencode/{.gitignore,package.json,package-lock.json,bun.lock,node_modules/**}',
  ],
  form: ({ role, folder }) => ({
    options: [['run'], ['--format', 'json'], ['--dir', folder]],
    env: role === 'review' ? { OPENCODE_PERMISSION: '{"edit":"deny","bash":"deny"}' } : undefined,
  }),
  reader: (output) =>
    onEvent(eventSchema, (event) => {
      if (event.type === 'error') output.failure = event.error.data?.message ?? event.error.name;
      else if (event.type === 'tool_use') output.show(toolActivity(event.part.tool, event.part.state.input));
      else if (event.type === 'text') {
        output.answer = event.part.text;
        output.show(event.part.text);
      } else {
        const { input, output: written, reasoning, cache } = event.part.tokens;
        output.usage = addUsage(output.usage, {
          input_tokens: input + cache.read + cache.write,
          output_tokens: written + reasoning,
          // It reports 0 for a model whose price it does not know.
          usd: event.part.cost || undefined,
        });
      }
    }),
});
