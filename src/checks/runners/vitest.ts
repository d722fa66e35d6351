import type { Adapter } from '../adapter.ts';
import { packagedRunner } from './javascript/suite.ts';

export const vitest: Adapter = packagedRunner('vitest');
