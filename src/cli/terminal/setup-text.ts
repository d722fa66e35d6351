import { relative } from 'node:path';
import { showCheck } from '../../core/check.ts';
import { NETWORK } from '../../core/config/sandbox.ts';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { count, firstLine, listSome, shellWord } from '../../core/text.ts';
import type { Diagnosis } from '../../setup/doctor.ts';
import type { CiInitResult } from '../../setup/github-workflow.ts';
import type { InitResult } from '../../setup/init.ts';
import type { ProviderTrial } from '../../setup/provider-trial.ts';
import type { Mention } from '../../verify/verdict/mentioned-variables.ts';
import { nextLine, resultText } from './endings.ts';
import { notRunLines } from './gate-text.ts';
import { line, type Style } from './style.ts';

export function initText(style: Style, initiation: InitResult): string {
  return [...configLines(initiation), nextLine(style, initiation.next)].join('\n');
}

export function ciInitText(style: Style, { workflow, config, gates, secrets, next }: CiInitResult): string {
  return [
    ...(config ? configLines(config) : []),
    line(`Wrote ${workflow}, which gives each gate a runner: ${listSome(gates, 8)}.`),
    ...(secrets.length > 0 ? [`It takes these from the repository's secrets: ${secrets.join(', ')}.`] : []),
    nextLine(style, next),
  ].join('\n');
}

function configLines({ file, checks, mentioned }: InitResult): string[] {
  const names = checks.map(({ name }) => name);
  const found =
    names.length > 0
      ? `${count(names.length, 'check')}: ${listSome(names, 8)}`
      : 'no check: none was detected';
  return [line(`Wrote ${file} with ${found}.`), ...mentionLines(mentioned)];
}

export function diagnosisText(style: Style, diagnosis: Diagnosis): string {
  const { root, source, gates, setup, provider, outcome, message, next } = diagnosis;
  const sections = [
    [`${style.bold('Workspace')} ${line(root)}`],
    gates.length > 0 ? [style.bold(line(`Gates, from ${source}`)), ...gateLines(style, diagnosis)] : [],
    notRunLines(style, diagnosis.notRun),
    setup
      ? [`${style.bold('Setup')} ${line(setup.map(shellWord).join(' '))}, when a lockfile has changed`]
      : [],
    sandboxLines(style, diagnosis),
    diagnosis.untraced
      ? [`${style.bold('Reuse')} any edit runs every check again, because ${line(diagnosis.untraced)}`]
      : [],
    [style.bold('Variables'), ...variableLines(diagnosis).map((text) => `  ${text}`)],
    [
      style.bold(
        provider
          ? line(`Providers (${provider} is chosen)`)
          : 'Providers (none is chosen, so nothing is repaired)',
      ),
      ...providerLines(style, diagnosis),
    ],
    [resultText(style, { outcome, message, next })],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

function gateLines(style: Style, { gates, root }: Diagnosis): string[] {
  const width = Math.max(...gates.map(({ id }) => id.length));
  return gates.flatMap(({ id, check, program, obstacle }) => {
    const facts = [
      firstLine(showCheck(check)),
      check.cwd !== '.' && `in ${check.cwd}`,
      program && `with ${program.startsWith(`${root}/`) ? relative(root, program) : program}`,
      check.ci && `from ${check.ci.file}`,
    ];
    const mark = obstacle ? style.magenta('missing') : style.green('ready  ');
    const head = `  ${mark}  ${line(`${id.padEnd(width)}  ${check.tier}  ${facts.filter(Boolean).join(' ')}`)}`;
    return obstacle ? [head, line(`           ${obstacle.cause}: ${obstacle.remedy}`)] : [head];
  });
}

function sandboxLines(style: Style, { sandbox }: Diagnosis): string[] {
  const { mode, mechanism, obstacle, allowed, network, services = [] } = sandbox;
  const opened = new Set([...allowed, ...(network ? [NETWORK] : [])]);
  const details = [
    obstacle && `None can be had, so old code and providers run with your rights: ${obstacle.cause}.`,
    obstacle && `To get one, ${obstacle.remedy}.`,
    services.length > 0 &&
      `Old tests are not run, since they could reach the service in ${listSome(services)}.`,
    mechanism && opened.size > 0 && `Allowed: ${[...opened].join(', ')}`,
  ];
  return [
    `${style.bold('Sandbox')} ${mode}${mechanism ? `, with ${mechanism}` : ''}`,
    ...details.flatMap((text) => (text ? line(`  ${text}`) : [])),
  ];
}

function variableLines({ variables: { passed, unset, withheld, mentioned } }: Diagnosis): string[] {
  return [
    ...(passed.length > 0 ? [line(`Passed to checks: ${passed.join(', ')}`)] : []),
    ...(unset.length > 0 ? [line(`Named in \`env:\`, but not set in this shell: ${unset.join(', ')}`)] : []),
    line(`Withheld from checks: ${listSome(withheld, 8) || 'none'}`),
    ...mentionLines(mentioned),
  ];
}

function mentionLines(mentioned: readonly Mention[]): string[] {
  if (mentioned.length === 0) return [];
  return [
    `The project mentions these withheld variables. List any that a check needs under \`env:\` in ${CONFIG_FILE}.`,
    ...mentioned.map(({ name, file }) => line(`  ${name} (in ${file})`)),
  ];
}

function providerLines(style: Style, { providers }: Diagnosis): string[] {
  const width = Math.max(...providers.map(({ name }) => name.length));
  return providers.map(({ name, usable, detail }) => {
    const text = line(`${name.padEnd(width)}  ${detail}`);
    return usable ? `  ${style.green('usable')}   ${text}` : style.dim(`  no       ${text}`);
  });
}

export function trialText(style: Style, trial: ProviderTrial): string {
  const lines = trial.steps.map(({ name, ok, detail }) => {
    const mark = ok === null ? style.dim('-  ') : ok ? style.green('yes') : style.yellow('no ');
    return `  ${mark}  ${name.padEnd(5)}  ${line(detail)}`;
  });
  return [...lines, resultText(style, trial)].join('\n');
}
