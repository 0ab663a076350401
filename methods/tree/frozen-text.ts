// Text outside EVOLVE-BLOCK markers is frozen. A marker is any line with the bare token, so every comment syntax works.

const MARKER = /EVOLVE-BLOCK-(START|END)/;

/** Frozen and free stretches in turn, a frozen one first. The markers' own lines are frozen. A string says what is wrong. */
export function stretchesOf(program: string): string[][] | string {
  const stretches: string[][] = [[]];
  for (const [index, line] of program.split('\n').entries()) {
    const marker = MARKER.exec(line)?.[1];
    const isFree = stretches.length % 2 === 0;
    if (marker === (isFree ? 'START' : 'END'))
      return `line ${index + 1} has an EVOLVE-BLOCK-${marker} out of turn`;
    if (marker === 'END') stretches.push([]);
    stretches.at(-1)?.push(line);
    if (marker === 'START') stretches.push([]);
  }
  return stretches.length % 2 === 0 ? 'an EVOLVE-BLOCK-START has no EVOLVE-BLOCK-END' : stretches;
}

export function hasMarkers(program: string): boolean {
  return MARKER.test(program);
}

/** For each line, whether an edit may change it. */
export function freeLines(program: string): boolean[] {
  const stretches = stretchesOf(program);
  if (typeof stretches === 'string' || stretches.length === 1) return program.split('\n').map(() => true);
  return stretches.flatMap((lines, index) => lines.map(() => index % 2 === 1));
}

/** The original's frozen bytes around the candidate's blocks, or what the candidate changed outside them. */
export function withinBlocks(original: string, candidate: string): { code: string } | { breach: string } {
  if (!hasMarkers(original))
    return hasMarkers(candidate) ? { breach: 'it adds EVOLVE-BLOCK markers' } : { code: candidate };
  const [old, now] = [stretchesOf(original), stretchesOf(candidate)];
  if (typeof old === 'string' || typeof now === 'string' || old.length !== now.length)
    return { breach: 'it must keep every EVOLVE-BLOCK marker, and add none' };
  // Models drop blank lines and trailing spaces, which is no attempt at a change.
  const bare = (lines: string[] = []): string[] =>
    lines.map((line) => line.replace(/^\ufeff/, '').trimEnd()).filter(Boolean);
  for (let index = 0; index < old.length; index += 2) {
    const [had, has] = [bare(old[index]), bare(now[index])];
    const changed = had.find((line, at) => line !== has[at]) ?? has[had.length];
    if (changed !== undefined)
      return {
        breach: `it changes text outside the EVOLVE-BLOCK markers, at: ${changed.trim().slice(0, 120)}`,
      };
  }
  return { code: old.flatMap((lines, index) => (index % 2 === 0 ? lines : (now[index] ?? []))).join('\n') };
}
