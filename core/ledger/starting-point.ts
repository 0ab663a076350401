import type { Declaration, Head, Revision } from '../artifacts/artifact';
import { mapValues, own } from '../collections';
import type { ArtifactSpec, StartPoint } from '../run/spec';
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
}: Declaration): Declaration {
  return { strategy, blastRadius, frozen, approval, dependsOn: [...dependsOn].sort() };
}

/** Where each artifact starts: its file if that changed since the library last read it, and otherwise `dev`. */
export function startingPoints(
  library: LibraryState,
  artifacts: Record<string, Pick<ArtifactSpec, 'source'>>,
  asked: StartPoint | undefined,
): Record<string, Start> {
  return mapValues(artifacts, ({ source }, id) => {
    const dev = own(library.dev, id);
    if (dev === undefined) return { from: 'file', revision: { version: 1, blob: source, contract: 1 } };
    const from = asked ?? (own(library.sources, id) === source ? 'dev' : 'file');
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
