import type { Declaration, Head, Revision } from '../artifacts/artifact';
import { mapValues, own } from '../collections';
import type { RunSpec, StartPoint } from '../run/spec';
import type { LibraryState } from './library';

export interface Start {
  from: StartPoint;
  revision: Revision;
}

export function declarationOf({
  strategy,
  blastRadius,
  frozen,
  approval,
  dependsOn,
  needsProof,
}: Declaration): Declaration {
  return { strategy, blastRadius, frozen, approval, dependsOn: [...dependsOn].sort(), needsProof };
}

/** Each config has its own file, so one config's edit must not make another's old file look new. */
export function sourceKey(artifact: string, config: string): string {
  return `${artifact}/${config}`;
}

function hasRead({ sources }: LibraryState, artifact: string, config: string, source: string): boolean {
  const last = own(sources, sourceKey(artifact, config));
  return last === undefined
    ? Object.entries(sources).some(([key, hash]) => key.startsWith(`${artifact}/`) && hash === source)
    : last === source;
}

/** Where each artifact starts: its file if that changed since the library last read it, and otherwise `dev`. */
export function startingPoints(
  library: LibraryState,
  { name, artifacts, from: asked }: Pick<RunSpec, 'name' | 'artifacts' | 'from'>,
): Record<string, Start> {
  return mapValues(artifacts, ({ source }, id) => {
    const dev = own(library.dev, id);
    if (dev === undefined) return { from: 'file', revision: { version: 1, blob: source, contract: 1 } };
    const from = asked ?? (hasRead(library, id, name, source) ? 'dev' : 'file');
    const { blob, contract } = {
      file: { ...dev, blob: source },
      dev,
      stable: own(library.stable, id) ?? dev,
    }[from];
    return { from, revision: blob === dev.blob ? dev : { version: dev.version + 1, blob, contract } };
  });
}

export function headOf(starts: Record<string, Start>): Head {
  return mapValues(starts, (start) => start.revision);
}
