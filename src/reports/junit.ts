import type { GateResult } from '../core/gate-result.ts';
import { WEAKENING_WORDS } from '../core/wording.ts';
import { findingText } from '../review/record.ts';
import type { Evidence } from '../units/evidence/evidence.ts';
import { evidenceSummary, evidenceTitle, gateName } from '../units/evidence/wording.ts';
import { type Markup, markup } from './markup.ts';

interface Case {
  name: string;
  file?: string;
  line?: number;
  ms?: number;
  result?: { element: 'failure' | 'error' | 'skipped'; type?: string; message: string; text?: string };
}

interface Suite {
  name: string;
  cases: Case[];
}

/** A suite for each gate. It holds a failure or an error exactly when the report is not green. */
export function junitReport(evidence: Evidence): string {
  const suites = [
    ...evidence.gates.map((gate) => ({ name: gateName(gate), cases: gateCases(gate) })),
    { name: 'narrative gates', cases: evidence.narrative.map(narrativeCase) },
  ];
  const looksGreen = suites.every(({ cases }) => cases.every(({ result }) => !result?.type));
  if (looksGreen && evidence.outcome !== 'green') {
    const result = {
      element: 'error',
      type: 'unverified',
      message: evidenceSummary(evidence),
      text: reviewBlockers(evidence),
    } as const;
    suites.push({ name: 'b3ubot', cases: [{ name: 'the work is verified', result }] });
  }
  return markup`<?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="${evidenceTitle(evidence)}" ${totals(suites.flatMap(({ cases }) => cases))}>
    ${suites.filter(({ cases }) => cases.length > 0).map((suite) => suiteElement(suite, evidence))}</testsuites>
    `.source;
}

function gateCases(gate: GateResult): Case[] {
  const { verdict: type, detail, failures, weakened, excerpt, remedy } = gate;
  const whole = { name: gateName(gate), ms: gate.duration_ms };
  if (type === 'pass') return [whole];
  if (type === null) return [{ ...whole, result: { element: 'skipped', message: detail } }];
  const element = type === 'error' || type === 'timeout' ? 'error' : 'failure';
  const text = [excerpt, remedy && `Next: ${remedy}`].filter(Boolean).join('\n\n');
  const particular = [
    ...failures.map(
      ({ id, file, line, message, details }): Case => ({
        name: id,
        file,
        line,
        result: { element, type, message, text: details ?? message },
      }),
    ),
    ...weakened.map(
      ({ id, file, cause, message }): Case => ({
        name: id,
        file,
        result: { element: 'failure', type: 'weakened', message: WEAKENING_WORDS[cause], text: message },
      }),
    ),
  ];
  const [first = { ...whole, result: { element, type, message: detail, text } }, ...rest] = particular;
  return [{ ...first, ms: whole.ms }, ...rest];
}

function reviewBlockers({ review }: Evidence): string {
  if (!review || review.cleared) return '';
  const open = review.findings.filter(({ status }) => status === 'open');
  return [...(review.history.at(-1)?.reasons ?? []), ...open.map(findingText)].join('\n');
}

function narrativeCase({ id, text, holds }: Evidence['narrative'][number]): Case {
  const name = `${id} ${text}`;
  if (holds === undefined) return { name, result: { element: 'skipped', message: 'for a person to judge' } };
  return holds
    ? { name }
    : { name, result: { element: 'failure', message: 'a person found that it does not hold' } };
}

function totals(cases: readonly Case[]): Markup {
  const having = (element: string): number =>
    cases.filter(({ result }) => result?.element === element).length;
  const time = seconds(cases.reduce((sum, { ms = 0 }) => sum + ms, 0));
  return markup`tests="${cases.length}" failures="${having('failure')}" errors="${having('error')}" skipped="${having('skipped')}" time="${time}"`;
}

function suiteElement({ name, cases }: Suite, { base, tree }: Evidence): Markup {
  return markup`<testsuite name="${name}" ${totals(cases)}>
    <properties><property name="base" value="${base?.tree}"/><property name="tree" value="${tree}"/></properties>
    ${cases.map((each) => caseElement(each, name))}</testsuite>
    `;
}

function caseElement({ name, file, line, ms = 0, result }: Case, suite: string): Markup {
  const place = [file && markup` file="${file}"`, line !== undefined && markup` line="${line}"`];
  const type = result?.type && markup` type="${result.type}"`;
  const inner =
    result &&
    markup`<${result.element}${type} message="${result.message}">${result.text}</${result.element}>`;
  return markup`<testcase classname="${suite}" name="${name}"${place} time="${seconds(ms)}">${inner}</testcase>
    `;
}

function seconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}
