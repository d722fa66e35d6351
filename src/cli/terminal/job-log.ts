export function isGitHubJob(shell: NodeJS.ProcessEnv): boolean {
  return shell.GITHUB_ACTIONS === 'true';
}

/** GitHub's runner obeys `::` at the start of a line of output, however far indented, and `##[` anywhere in it. */
export function withoutJobCommands(text: string): string {
  return text.replace(/^([^\S\n]*)::/gm, '$1:\\x3a').replaceAll('##[', '##\\x5b');
}
