import type { Declaration } from '../artifacts/artifact';
import { touchedBy, type Diff } from '../artifacts/diff';
import { own } from '../collections';

export type Layer = 'L0' | 'L1' | 'L2';

type Declarations = Record<string, Declaration>;

const MOST_L2_RADIUS = 0.3;

/** L0 never changes. L2 merges on a trial. L1 goes one at a time, and needs the oracle too. */
export function layerOf({ frozen, blastRadius }: Pick<Declaration, 'frozen' | 'blastRadius'>): Layer {
  return frozen ? 'L0' : blastRadius > MOST_L2_RADIUS ? 'L1' : 'L2';
}

export function declared(declarations: Declarations, ids: readonly string[]): Declaration[] {
  return ids.flatMap((id) => own(declarations, id) ?? []);
}

/** One L1 artifact makes a whole diff L1. */
export function isGated(declarations: Declarations, ids: readonly string[]): boolean {
  return declared(declarations, ids).some((declaration) => layerOf(declaration) === 'L1');
}

export function dependantsOf(declarations: Declarations, ids: readonly string[]): string[] {
  return Object.keys(declarations).filter((id) =>
    own(declarations, id)?.dependsOn.some((other) => ids.includes(other)),
  );
}

/** The artifacts whose contract a diff breaks. The others that it touches rely on those, and are their adapters. */
export function brokenBy(diff: Diff, declarations: Declarations): string[] {
  const touched = diff.breaking ? touchedBy(diff) : [];
  const roots = touched.filter((id) => !dependantsOf(declarations, touched).includes(id));
  return roots.length > 0 ? roots : touched;
}

export function missingAdapters(diff: Diff, declarations: Declarations): string[] {
  return dependantsOf(declarations, brokenBy(diff, declarations)).filter(
    (id) => !touchedBy(diff).includes(id),
  );
}

/** `ids` and whatever shares a contract with them, however indirectly. */
export function boundTogether(declarations: Declarations, ids: readonly string[]): string[] {
  const found = new Set(ids);
  for (const id of found) {
    for (const other of [...(own(declarations, id)?.dependsOn ?? []), ...dependantsOf(declarations, [id])])
      found.add(other);
  }
  return [...found];
}
