import { UsageError } from './errors.ts';

export const STATES = [
  'DRAFTING',
  'RATIFIED',
  'EXECUTING',
  'VERIFYING',
  'RETRO',
  'CLOSED',
  'ABANDONED',
] as const;
export type State = (typeof STATES)[number];

const EDGES: Record<State, readonly State[]> = {
  DRAFTING: ['DRAFTING', 'RATIFIED', 'ABANDONED'],
  RATIFIED: ['EXECUTING', 'DRAFTING', 'ABANDONED'],
  EXECUTING: ['VERIFYING', 'DRAFTING', 'ABANDONED'],
  VERIFYING: ['RETRO', 'EXECUTING', 'DRAFTING', 'ABANDONED'],
  RETRO: ['CLOSED', 'VERIFYING', 'ABANDONED'],
  CLOSED: ['VERIFYING'],
  ABANDONED: [],
};

/** The states in which each command may start. */
const LEGAL_IN = {
  draft: ['DRAFTING'],
  'draft --amend': ['DRAFTING', 'RATIFIED', 'EXECUTING', 'VERIFYING'],
  ratify: ['DRAFTING'],
  execute: ['RATIFIED', 'EXECUTING'],
  verify: ['VERIFYING'],
  review: ['VERIFYING'],
  close: ['RETRO'],
  'close --reverify': ['RETRO', 'CLOSED'],
  'close --abandon': ['DRAFTING', 'RATIFIED', 'EXECUTING', 'VERIFYING', 'RETRO'],
} as const satisfies Record<string, readonly State[]>;
export type Action = keyof typeof LEGAL_IN;

const NEXT_ACTION: Partial<Record<State, Action>> = {
  DRAFTING: 'ratify',
  RATIFIED: 'execute',
  EXECUTING: 'execute',
  VERIFYING: 'verify',
  RETRO: 'close',
};

export function canMove(from: State, to: State): boolean {
  return EDGES[from].includes(to);
}

export function isFinal(state: State): boolean {
  return state === 'CLOSED' || state === 'ABANDONED';
}

interface UnitState {
  id: string;
  state: State;
}

/** The command that takes a unit on from where it stands. */
export function nextCommand({ id, state }: UnitState): string {
  const action = NEXT_ACTION[state];
  return action ? `b3ubot ${action} ${id}` : 'b3ubot draft -m "the next goal"';
}

export function requireLegal(action: Action, unit: UnitState): void {
  const legal: readonly State[] = LEGAL_IN[action];
  if (legal.includes(unit.state)) return;
  const message = `${unit.id} is in ${unit.state}, and \`${action}\` needs ${legal.join(' or ')}`;
  if (action === 'verify' && unit.state === 'CLOSED')
    throw new UsageError(message, `b3ubot close --reverify ${unit.id} && b3ubot run ${unit.id}`);
  const wantsAmend = action === 'draft' && canMove(unit.state, 'DRAFTING');
  throw new UsageError(message, wantsAmend ? `b3ubot draft --amend ${unit.id}` : nextCommand(unit));
}
