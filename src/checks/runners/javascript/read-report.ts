import { LIMITS, sizeText } from '../../../model/limits.ts';
import { Fault } from '../../../model/problem.ts';
import { entryAt, readText } from '../../../system/files.ts';

export function readReport(path: string): string {
  if ((entryAt(path)?.size ?? 0) > LIMITS.reportBytes) {
    throw new Fault(
      `the report is over ${sizeText(LIMITS.reportBytes)}`,
      'split this check into smaller ones',
    );
  }
  return readText(path) ?? '';
}
