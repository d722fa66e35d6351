/** Whether one of these paths or globs names the folder, a folder above it, or something inside it. */
export function leadsTo(patterns: readonly string[], folder: string): boolean {
  return patterns.some((pattern) => {
    const parts = pattern.split('/').filter((part) => part !== '' && part !== '.');
    for (const [index, name] of folder.split('/').entries()) {
      const part = parts[index];
      if (part === undefined || part === '**') return true;
      if (part !== name && !(part.endsWith('*') && name.startsWith(part.slice(0, -1)))) return false;
    }
    return true;
  });
}
