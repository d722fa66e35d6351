import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { isOwnFile } from '../core/paths.ts';
import { unitSchema } from '../core/unit.ts';
import { writeAtomic } from '../os/atomic-write.ts';
import { readText, remove } from '../os/files.ts';
import { asLines } from '../os/git.ts';
import { readBaseAt } from '../repo/base.ts';
import { keptFilesFolder, listOwnFiles } from '../repo/own-files.ts';
import type { Session } from '../session/session.ts';
import { egressSchema, readEgress, saveEgress } from '../store/egress.ts';
import { branchFolder, fileNameFor } from '../store/home.ts';
import { readStored, writeStored } from '../store/stored.ts';
import { saveUnit } from '../store/units.ts';
import { type Job, jobSchema } from './job.ts';

/** One unit's work, on its way from the clone that made it to the one that lands it. */
const transferSchema = z.object({
  job: jobSchema,
  unit: z.optional(unitSchema),
  files: z.record(z.string().check(z.refine(isOwnFile)), z.string()),
  calls: z.array(z.extend(egressSchema, { id: z.string().check(z.regex(/^[\w-]+$/)) })),
  /** The objects that its base's commit lacks, in base64. */
  pack: z.string(),
});

function transferFile({ cwd }: Session, folder: string, { item }: Job): string {
  return resolve(cwd, folder, `${fileNameFor(item.unit)}.json`);
}

export async function exportJob(session: Session, folder: string, job: Job): Promise<void> {
  const { git, home } = session.workspace;
  const { record } = job;
  const unit = job.readUnit();
  const kept = keptFilesFolder(job.place);
  const trees = [
    record.tree,
    ...(unit?.base ? [unit.base.tree] : []),
    ...(unit?.applied ?? []).flatMap(({ before, after, from, to }) => [before, after, from, to]),
    ...(unit?.passes ?? []).map(({ tree }) => tree),
  ];
  const input = asLines([...trees, `^${record.base.commit}^{tree}`]);
  writeStored(transferFile(session, folder, job), {
    job: record,
    unit,
    files: Object.fromEntries(listOwnFiles(kept).map((path) => [path, readText(join(kept, path))])),
    calls: unit?.calls.flatMap(({ id }) => readEgress(home, id) ?? []) ?? [],
    pack: (await git.run(['pack-objects', '--quiet', '--revs', '--stdout'], { input })).toString('base64'),
  });
}

/** A verdict from elsewhere counts for nothing: the unit passes its gates here before it lands. */
export async function importJob(session: Session, folder: string, job: Job, run: string): Promise<void> {
  const { workspace, emit } = session;
  const { git, home } = workspace;
  const path = transferFile(session, folder, job);
  const found = job.isStarted && job.record.run === run ? undefined : readStored(path, transferSchema);
  if (!found) return;
  const { unit, files, calls, pack } = found;
  if (
    !(await git.answer([
      'rev-parse',
      '--verify',
      '--quiet',
      '--end-of-options',
      `${found.job.base.commit}^{commit}`,
    ]))
  )
    return emit({
      kind: 'warning',
      text: `${path} was made on a commit that is not here, so its unit starts anew`,
    });

  await git.run(['unpack-objects', '-q'], { input: Buffer.from(pack, 'base64') });
  const base = await readBaseAt(workspace, found.job.base.commit ?? '', 'the branch');
  remove(branchFolder(home, job.place.branch));
  for (const [name, text] of Object.entries(files)) writeAtomic(join(keptFilesFolder(job.place), name), text);
  for (const call of calls) saveEgress(home, call);
  session.calls.push(...calls.map(({ usage }) => usage));
  if (unit) {
    const own = {
      id: job.item.unit,
      branch: job.place.branch,
      base: unit.base && { ...unit.base, commit: undefined },
    };
    saveUnit(home, { ...unit, ...own });
  }
  job.replace({ ...found.job, base, run, combined: 'due' });
}
