import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';

const { traceOf, writeEnd, writeResult } = createRequire(import.meta.url)('./results.cjs');

const STATUSES = { pass: 'passed', fail: 'failed' };

export default class VitestReporter {
  onInit(vitest) {
    this.vitest = vitest;
    const { coverage, isolate } = vitest.config;
    const hasFloor = coverage?.enabled && (coverage.thresholds || coverage.lines || coverage[100]);
    if (hasFloor || isolate === false) existsSync('/b3ubot-trace/whole');
  }

  /** The name of `onTestRunEnd` before vitest 3, which calls both. */
  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    if (this.written) return;
    this.written = true;
    const { state, config } = this.vitest;
    const files = state.getFiles();
    for (const file of files)
      writeTask(file, [], { file: file.filepath, project: file.projectName || undefined });
    for (const error of config.dangerouslyIgnoreUnhandledErrors ? [] : state.getUnhandledErrors()) {
      const file = error?.VITEST_TEST_PATH;
      writeResult({
        file,
        titles: ['unhandled error'],
        status: 'failed',
        whole: true,
        failure: explain([error]),
      });
    }
    writeEnd({ bailed: config.bail > 0 && files.some((file) => file.result?.state === 'fail') });
  }
}

function writeTask(task, titles, place) {
  const failed = task.result?.state === 'fail';
  const failure = failed ? explain(task.result.errors ?? []) : undefined;
  const result = { ...place, titles, line: task.location?.line, failure };
  if (!task.tasks) {
    writeResult({ ...result, status: STATUSES[task.result?.state] ?? 'skipped' });
    return;
  }
  for (const child of task.tasks) writeTask(child, [...titles, child.name], place);
  const unloaded = titles.length === 0 && task.tasks.length === 0;
  if (failure) writeResult({ ...result, status: 'failed', whole: true, unloaded });
}

function explain(errors) {
  return errors.flatMap((error) => [traceOf(error), error?.diff ?? error?.frame ?? []].flat()).join('\n');
}
