import { stringify } from 'yaml';
import { showCheck } from '../../src/core/check.ts';
import { loadCiReader } from '../../src/ecosystems/ci/load.ts';
import { detectChecks } from '../../src/ecosystems/detect.ts';

export const WORKFLOW = '.github/workflows/ci.yml';

/** A pull-request workflow of one job. A step that is text is a `run:`. */
export function workflow(steps: (string | object)[], job = {}, top = {}) {
  const listed = steps.map((step) => (typeof step === 'string' ? { run: step } : step));
  const ci = { 'runs-on': 'ubuntu-latest', ...job, steps: [{ uses: 'actions/checkout@v4' }, ...listed] };
  return { [WORKFLOW]: stringify({ on: ['pull_request'], ...top, jobs: { ci } }) };
}

export function scripts(given: object, rest = {}) {
  return { 'package.json': JSON.stringify({ name: 'sample', version: '1.0.0', scripts: given, ...rest }) };
}

export function folder(files: Record<string, string>) {
  return { paths: Object.keys(files).sort(), read: (path: string) => files[path] };
}

/** What would be made of these files: `gates` by id, and `left` by command. */
export function readCi(...parts: Record<string, string>[]) {
  const tree = folder(Object.assign({}, ...parts));
  const { checks, notRun } = loadCiReader().readCi(tree, detectChecks(tree));
  return {
    checks,
    gates: Object.fromEntries(checks.map((check) => [check.name, showCheck(check)])),
    left: Object.fromEntries(notRun.map(({ command, reason }) => [command, reason])),
  };
}
