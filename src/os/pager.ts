import { spawnSync } from 'node:child_process';

/** Shows text in the person's pager, as git would start it. False if there is none. */
export function showInPager(text: string, shell: NodeJS.ProcessEnv): boolean {
  const env = { LESS: 'FRX', ...shell };
  const { status } = spawnSync(shell.PAGER || 'less -R', {
    shell: true,
    env,
    input: `${text}\n`,
    stdio: ['pipe', 'inherit', 'ignore'],
  });
  return status !== 127;
}
