import type { Home } from './home.ts';
import { appendRows } from './rows.ts';

export const TRAIL = 'trail.jsonl';

export type Deed =
  | { op: 'read' | 'write' | 'delete'; path: string }
  | { op: 'git'; argv: readonly string[] }
  | {
      op: 'run';
      argv: readonly string[];
      cwd: string;
      ending: string;
      exit_code?: number;
      duration_ms: number;
    };

export function recordDeed(home: Home, deed: Deed): void {
  appendRows(home, TRAIL, [deed], { sync: false });
}
