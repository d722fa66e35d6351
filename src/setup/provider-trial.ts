import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../core/config/schema.ts';
import { UsageError, UserFacingError } from '../core/errors.ts';
import type { Result } from '../core/result.ts';
import { firstLine, shellWord } from '../core/text.ts';
import { durationText } from '../core/wording.ts';
import { remove } from '../os/files.ts';
import { Git } from '../os/git.ts';
import type { ProviderCall } from '../providers/call.ts';
import { callOnce, chosenProvider, usableProviders } from '../providers/call.ts';
import { LoginError } from '../providers/errors.ts';
import { prompt } from '../providers/prompts.ts';
import type { Provider } from '../providers/provider.ts';
import { watchForProposal } from '../repo/proposal.ts';
import { scratchArea } from '../repo/scratch/area.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readFromTree } from '../repo/trees.ts';
import { locateWorkspace } from '../repo/workspace.ts';
import { readConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { withSession } from '../session/session.ts';
import type { Egress } from '../store/egress.ts';
import { findEgress } from '../store/egress.ts';
import { commandLine } from '../verify/advice.ts';

const FILE = 'answer.txt';
const WORD = 'pong';

export interface TrialStep {
  name: 'login' | 'edit' | 'usage' | 'cost';
  /** `null` where the call did not get far enough to tell. */
  ok: boolean | null;
  detail: string;
}

export interface ProviderTrial extends Result {
  provider: string;
  steps: TrialStep[];
}

/** One small real call in a throwaway project, made as any other is. Nothing of the person's project is in it. */
export async function tryProvider(session: Session): Promise<ProviderTrial> {
  const config = readConfig(session.workspace);
  const provider = await chosenProvider(session, config);
  if (!provider) {
    const [usable = 'NAME'] = await usableProviders(session, config);
    throw new UsageError(
      '--try needs a provider, and b3ubot never picks one by itself',
      `b3ubot doctor --provider ${usable} --try`,
    );
  }
  const { egress, written, error } = await runTrial(
    session,
    { ...config, checks: {}, fallback: [] },
    provider,
  );
  const steps = [loginStep(egress, error), editStep(egress, written), ...usageSteps(provider, egress)];
  const report = { provider: provider.label, steps };
  const again = `b3ubot doctor --provider ${shellWord(provider.name)} --try`;
  if (error)
    return {
      ...report,
      outcome: 'error',
      message: error.message,
      next: error.nextWith(again),
      limit: error.limit,
    };
  if (egress?.unfinished) return { ...report, outcome: 'error', message: egress.unfinished, next: again };
  if (written?.trim() !== WORD) {
    const next = `see that it may edit files and that its model can call tools, then: ${again}`;
    return {
      ...report,
      outcome: 'error',
      message: `${provider.label} answered, but did not make the edit`,
      next,
    };
  }
  const message = `${provider.label} works, and took ${durationText(egress?.duration_ms ?? 0)}`;
  return {
    ...report,
    outcome: 'green',
    message,
    next: commandLine('verify', undefined, { yes: true, provider: session.options.provider }),
  };
}

async function runTrial(
  outer: Session,
  config: Config,
  provider: Provider,
): Promise<{ egress?: Egress; written?: string; error?: UserFacingError }> {
  const folder = mkdtempSync(join(tmpdir(), 'b3ubot-trial-'));
  const leftovers = [folder];
  try {
    writeFileSync(join(folder, FILE), 'ping\n');
    await new Git().run(['init', '--quiet', '--template='], { cwd: folder });
    const workspace = await locateWorkspace(folder, undefined);
    return await withSession({ workspace }, {}, { ...outer, cwd: folder }, async (inner) => {
      leftovers.push(scratchArea(workspace));
      const session = { ...inner, mask: (text: string) => outer.mask(inner.mask(text)) };
      let id: string | undefined;
      const call = async (): Promise<ProviderCall> => ({
        ...{
          provider,
          config,
          role: 'edit',
          scenario: 'try',
          task: 'one small edit, in a throwaway project',
        },
        unit: { id: 'trial', instance: 'trial' },
        tree: (await takeSnapshot(workspace)).tree,
        context: [prompt('trial', { file: FILE, word: WORD })],
        watch(copy, rules) {
          const proposalNow = watchForProposal(workspace, copy, rules);
          return async () => ({ proposal: await proposalNow() });
        },
      });
      try {
        const egress = await callOnce(session, { paid: undefined, note: (noted) => (id = noted) }, call);
        return { egress, written: egress.proposal && readFromTree(workspace, egress.proposal.after, FILE) };
      } catch (error) {
        if (!(error instanceof UserFacingError)) throw error;
        return { egress: findEgress(workspace.home, id), error };
      }
    });
  } finally {
    leftovers.forEach(remove);
  }
}

function loginStep(egress: Egress | undefined, error: UserFacingError | undefined): TrialStep {
  if (error instanceof LoginError) return { name: 'login', ok: false, detail: 'it could not log in' };
  if (error?.limit) return { name: 'login', ok: true, detail: 'it is at its usage limit' };
  return egress?.reply ? { name: 'login', ok: true, detail: 'it answered' } : untried('login');
}

function editStep(egress: Egress | undefined, written: string | undefined): TrialStep {
  if (!egress?.reply) return untried('edit');
  if (written?.trim() === WORD) return { name: 'edit', ok: true, detail: `it changed ${FILE} as asked` };
  const said = firstLine(egress.error ?? egress.reply.gave_up ?? egress.reply.text);
  return { name: 'edit', ok: false, detail: `${FILE} was not changed as asked${said && `: ${said}`}` };
}

function usageSteps({ name }: Provider, egress: Egress | undefined): TrialStep[] {
  if (!egress?.reply) return [untried('usage'), untried('cost')];
  const { input_tokens: input, output_tokens: output, usd } = egress.usage;
  const hasTokens = input !== undefined || output !== undefined;
  const pricing = hasTokens ? `; providers.${name}.usd_per_million would price its tokens` : '';
  return [
    {
      name: 'usage',
      ok: hasTokens,
      detail: hasTokens
        ? `${input ?? 0} tokens in, ${output ?? 0} out`
        : 'none is reported, so budget.tokens cannot count it',
    },
    {
      name: 'cost',
      ok: usd !== undefined,
      detail:
        usd === undefined
          ? `none is reported, so budget.usd cannot count it${pricing}`
          : `$${usd.toFixed(4)}`,
    },
  ];
}

function untried(name: TrialStep['name']): TrialStep {
  return { name, ok: null, detail: 'the call did not get that far' };
}
