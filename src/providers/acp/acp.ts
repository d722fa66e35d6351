import { basename } from 'node:path';
import type { AgentProfile } from '../agents/profile.ts';
import { agentProvider } from '../agents/profile.ts';
import type { Kind } from '../kind.ts';
import { programReadiness } from '../program.ts';

/** Any agent that speaks the Agent Client Protocol. One that is `known` gets the keys and care of its preset. */
export function acpKind(known: readonly AgentProfile[]): Kind {
  return {
    takes: ['model', 'auth_method', 'args', 'env', 'timeout', 'usd_per_million'],
    readiness: (setup) => programReadiness(setup, setup.settings.acp?.[0] ?? ''),
    create(setup) {
      // As in `gemini --acp`, `codex-acp` and `npx @agentclientprotocol/claude-agent-acp`.
      const names = setup.settings.acp?.map((word) =>
        basename(word).replace(/(?:-agent|-code|-cli)?(?:-acp)?(?:@.*)?$/, ''),
      );
      const profile = names?.map((name) => known.find(({ program }) => program === name)).find(Boolean);
      return agentProvider(profile, setup, async (request) =>
        (await import('./turn.ts')).runTurn(profile, setup, request),
      );
    },
  };
}
