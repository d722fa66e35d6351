import { UsageError } from '../../core/errors.ts';
import type { Kind } from '../kind.ts';

/** A person, who carries the prompt to any chat window and the reply back. */
export const human: Kind = {
  takes: [],
  readiness: ({ relay }) =>
    relay
      ? { usable: true, detail: 'you relay the prompt through any chat window' }
      : { usable: false, detail: 'needs a terminal' },
  create({ name, relay }) {
    if (!relay) {
      throw new UsageError(
        `The provider ${name} needs a terminal, even with --yes.`,
        'run the command at a terminal, or name another provider with --provider',
      );
    }
    return {
      name,
      label: name,
      leftovers: [],
      isPerson: true,
      call: async (request) => (await import('./exchange.ts')).exchange(relay, request),
    };
  },
};
