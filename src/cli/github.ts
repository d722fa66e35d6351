import { appendFileSync } from 'node:fs';
import { formatAnnotations } from '../reports/annotations.ts';
import { markdownReport } from '../reports/markdown.ts';
import type { Evidence } from '../units/evidence/evidence.ts';

/** In a job of GitHub Actions: the report as its summary, and each failure on its line. */
export function reportToGitHub({ GITHUB_STEP_SUMMARY }: NodeJS.ProcessEnv, evidence: Evidence): void {
  if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, markdownReport(evidence));
  // The runner reads both streams, and stdout may be a report or one JSON object.
  for (const annotation of formatAnnotations(evidence.gates)) process.stderr.write(`${annotation}\n`);
}
