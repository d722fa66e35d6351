import { extname } from 'node:path';
import { type Command, Option } from 'commander';
import type { Outcome } from '../../core/verdict.ts';
import type { Ports } from '../../session/events.ts';
import type { Session } from '../../session/session.ts';
import type { Evidence } from '../../units/evidence/evidence.ts';
import { describe } from '../command.ts';
import type { Answer } from '../output.ts';
import { isGitHubJob } from '../terminal/screen.ts';

const REPORT = {
  name: 'report',
  summary: 'Write the evidence as Markdown, JSON, JUnit or one HTML page',
  description:
    'Reports on the unit that is named or open; else on the last `check` or `verify`; else on the unit that closed last, which any clone can read. With --merge, it joins the JSON of `check --gate ID --json` from many runners, and exits as one `check` would.',
  examples: [
    'b3ubot report',
    'b3ubot report U1 --output report.html',
    'b3ubot report --merge results/*.json',
  ],
} as const;

const FORMATS = {
  md: async () => (await import('../../reports/markdown.ts')).markdownReport,
  json: async () => (evidence: Evidence) => `${JSON.stringify(evidence, null, 2)}\n`,
  junit: async () => (await import('../../reports/junit.ts')).junitReport,
  html: async () => (await import('../../reports/html/page.ts')).htmlReport,
};
type Format = keyof typeof FORMATS;

const BY_EXTENSION: Record<string, Format> = {
  '.json': 'json',
  '.xml': 'junit',
  '.html': 'html',
  '.htm': 'html',
};

interface Flags {
  json?: boolean;
  format?: Format;
  output?: string;
  merge?: [string, ...string[]];
}

export function report(): Command {
  return describe(REPORT)
    .argument('[workspace]', 'a folder of the project (default: the current one)')
    .argument('[unit]', 'a unit of work, such as U1')
    .addOption(
      new Option('--format <format>', 'md by default, or as the name of --output says').choices(
        Object.keys(FORMATS),
      ),
    )
    .option('-o, --output <file>', 'write the report to this file')
    .option('--merge <files...>', 'merge these results; a missing gate or another tree is refused')
    .action(async (workspace: string | undefined, unit: string | undefined, flags: Flags) => {
      const { atTerminal, inSession } = await import('../invoke.ts');
      const words = [workspace, unit].filter((word) => word !== undefined);
      const files = flags.merge;
      if (files) return atTerminal(flags, (ports) => merged(ports, files, flags));
      return inSession({ words, options: flags }, (session) => recorded(session, flags));
    });
}

async function recorded(session: Session, flags: Flags): Promise<Answer> {
  const workflow = await import('../../reports/report.ts');
  const answered = await answer('green', await workflow.report(session), flags);
  if (flags.output !== undefined)
    (await import('../../reports/report.ts')).leaveOutOfTree(session, flags.output);
  return answered;
}

async function merged({ cwd, shell }: Ports, files: [string, ...string[]], flags: Flags): Promise<Answer> {
  const evidence = (await import('../../reports/merge.ts')).merge(cwd, files);
  if (isGitHubJob(shell)) (await import('../github.ts')).reportToGitHub(shell, evidence);
  return answer(evidence.outcome ?? 'error', evidence, flags);
}

async function answer(
  outcome: Outcome,
  evidence: Evidence,
  { json, format, output }: Flags,
): Promise<Answer> {
  const render = await FORMATS[format ?? BY_EXTENSION[extname(output ?? '').toLowerCase()] ?? 'md']();
  if (output === undefined)
    return { outcome, json: evidence, text: () => (json ? '' : render(evidence).trimEnd()) };
  (await import('../../reports/report.ts')).saveReport(output, render(evidence));
  const { writtenText } = await import('../terminal/records-text.ts');
  return { outcome, json: evidence, text: (style) => writtenText(style, evidence, output) };
}
