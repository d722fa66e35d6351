import { renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod/mini';
import type { LintFinding, TestResult } from '../../core/check-result.ts';
import { withOpenFile } from '../../os/files.ts';
import { readLines } from '../../os/lines.ts';
import { INSTALL_A_COMPILER, type Obstacle, stopAtObstacle, Transcript } from '../builds.ts';
import { parseJson } from '../parse.ts';
import { commandIn, findUp, fromRoot } from '../paths.ts';
import type { Exit, Site } from '../runner.ts';

const artifactSchema = z.object({
  reason: z.literal('compiler-artifact'),
  package_id: z.string(),
  manifest_path: z.string(),
  target: z.object({ name: z.string(), kind: z.array(z.string()), src_path: z.string() }),
  filenames: z.array(z.string()),
  executable: z.nullable(z.string()),
  /** Cargo took it as it was, from an earlier build. */
  fresh: z.boolean(),
});
export type Artifact = z.infer<typeof artifactSchema>;

const messageSchema = z.union([
  artifactSchema,
  z.object({
    reason: z.literal('compiler-message'),
    manifest_path: z.string(),
    message: z.object({
      level: z.string(),
      rendered: z.string(),
      message: z.string(),
      code: z.nullable(z.object({ code: z.string() })),
      spans: z.array(z.object({ file_name: z.string(), line_start: z.number(), is_primary: z.boolean() })),
    }),
  }),
]);

export interface CargoBuild {
  code: number;
  /** Those of the project's own packages. */
  artifacts: Artifact[];
  /** One for each package that does not compile. */
  failures: TestResult[];
  /** Each error that has a place, once, though several targets may share its file. */
  findings: LintFinding[];
}

export const INSTALL_CLIPPY = 'rustup component add clippy';
export const INSTALL_RUST = 'install Rust with rustup, from https://rustup.rs';

/** Reads a build's JSON messages, and leaves in their place what cargo would have shown a person. */
export function readBuild({ code, output }: Exit, site: Site): CargoBuild {
  const artifacts: Artifact[] = [];
  const errors = new Map<string, Set<string>>();
  const findings = new Map<string, LintFinding>();
  const cargoSaid = new Transcript();
  withOpenFile(`${output}-plain`, 'w', (plain) => {
    for (const line of readLines(output)) {
      const message = parseJson(line, messageSchema);
      if (message?.reason === 'compiler-artifact') {
        if (message.package_id.includes('path+file:')) artifacts.push(message);
      } else if (message?.message.level === 'error') {
        const folder = dirname(message.manifest_path);
        errors.set(folder, (errors.get(folder) ?? new Set<string>()).add(message.message.rendered));
        writeFileSync(plain, message.message.rendered);
        const { rendered, spans, code, message: text } = message.message;
        const span = spans.find(({ is_primary }) => is_primary);
        const file = span && sourceFile(span.file_name, folder, site);
        if (span)
          findings.set(`${folder} ${rendered.split('\n', 2)}`, {
            file,
            line: span.line_start,
            rule: code?.code ?? 'error',
            message: text,
          });
      } else if (!line.startsWith('{"reason":')) {
        if (!/^ +(?:Compiling|Download|Blocking)/.test(line)) cargoSaid.add(`${line}\n`);
        writeFileSync(plain, `${line}\n`);
      }
    }
  });
  renameSync(`${output}-plain`, output);
  if (code === 0) return { code, artifacts, failures: [], findings: [] };

  const obstacles = obstaclesAt(site);
  for (const line of readLines(output)) stopAtObstacle(line, obstacles);
  if (errors.size === 0) errors.set(site.cwd, new Set([String(cargoSaid)]));
  const failures = [...errors].map(([folder, texts]) => unloaded(folder, [...texts].join(''), site));
  return { code, artifacts, failures, findings: [...findings.values()] };
}

/** rustc names files from the root of the cargo workspace, which is at or above the package. */
export function sourceFile(name: string, packageFolder: string, site: Site): string | undefined {
  const path = findUp({ root: site.root, cwd: packageFolder }, name.replace(`${packageFolder}/`, ''));
  return path && fromRoot(site, path);
}

function unloaded(folder: string, details: string, site: Site): TestResult {
  const [, name, line] = /^ *--> (.+?):(\d+):\d+$/m.exec(details) ?? [];
  const file = name && sourceFile(name, folder, site);
  const message = /^error.*/m.exec(details)?.[0] ?? details;
  const place = file ? { file, line: Number(line) } : {};
  return { id: fromRoot(site, folder), kind: 'unloaded', status: 'failed', message, details, ...place };
}

function obstaclesAt(site: Site): Obstacle[] {
  return [
    [
      /^error: (?:no matching package|failed to (?:download|get `|select a version|load source|fetch))/,
      commandIn(site.check.cwd, 'cargo fetch'),
    ],
    [/^error: .*lock file .*--(?:locked|frozen)/, commandIn(site.check.cwd, 'cargo update --workspace')],
    [/^error: linker .* not found|[Ff]ailed to find tool/, INSTALL_A_COMPILER],
    [
      /required by crate .* was not found|pkg-config command could not/,
      'install pkg-config and the library it names',
    ],
    [/^error: (?:toolchain .* is not installed|rustup could not choose)/, 'rustup toolchain install'],
    [
      /^error: (?:rustc \S+ is not supported|package .* requires rustc)|^ +feature `edition\d+` is required/,
      'rustup update',
    ],
    [/^error: (?:no such command: `clippy`|'cargo-clippy' is not installed)/, INSTALL_CLIPPY],
    [/^error: the `--keep-going` flag is unstable/, 'rustup update'],
    [/^error: could not execute process `rustc/, INSTALL_RUST],
    [/^error: could not find `Cargo\.toml`/, 'set `cwd:` to the folder with Cargo.toml'],
  ];
}
