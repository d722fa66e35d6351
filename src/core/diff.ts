export interface FileSummary {
  path: string;
  change: 'added' | 'changed' | 'deleted';
  /** Absent for a binary file. */
  lines?: { added: number; removed: number };
}

export interface Diff {
  files: FileSummary[];
  /** As git prints it. */
  patch: string;
}
