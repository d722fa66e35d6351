import type { Command } from 'commander';
import { unitCommand } from '../command.ts';

const MANUAL = {
  name: 'doctor',
  summary: 'Say what would run, and what is missing',
  description:
    'Lists each gate with the program that would run it, the variables that are withheld from checks, and the providers that can be used here. No check runs. Exits 4 if a gate or the chosen provider cannot run.',
  examples: ['b3ubot doctor', 'b3ubot doctor --json'],
} as const;

export function doctor(): Command {
  return unitCommand(MANUAL, async (session) => {
    const { diagnosisJson } = await import('../../ui/setup-json.ts');
    const { diagnosisText } = await import('../../ui/terminal/setup-text.ts');
    const diagnosis = await (await import('../../workflow/doctor.ts')).doctor(session);
    return {
      outcome: diagnosis.outcome,
      json: diagnosisJson(diagnosis),
      text: (style) => diagnosisText(style, diagnosis),
    };
  });
}
