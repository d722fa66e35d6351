import type { Diagnosis } from '../workflow/doctor.ts';
import type { Initiation } from '../workflow/init.ts';

export function initiationJson({ checks, ...rest }: Initiation): object {
  return { ...rest, gates: checks.map(({ name, tier }) => ({ id: name, tier, check: name })) };
}

export function diagnosisJson({ gates, provider, ...rest }: Diagnosis): object {
  const listed = gates.map(({ id, check: { name, tier, use, run, args, cwd }, program, obstacle }) => ({
    ...{ id, tier, check: name, use, run, args, cwd },
    program: program ?? null,
    ready: obstacle === undefined,
    ...obstacle,
  }));
  return { ...rest, gates: listed, provider: provider ?? null };
}
