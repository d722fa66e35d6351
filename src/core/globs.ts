import picomatch from 'picomatch';

/** Each glob stands for the files that it matches, and for all that is in a folder that it matches. */
export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const isMatch = picomatch(
    globs.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]),
    { dot: true },
  );
  return (path) => isMatch(path);
}
