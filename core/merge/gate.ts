// The serial L1 gate: which one pool of a library may roll out an uncommitted L1 candidate.

export interface Place {
  run: string;
  pool: string;
}

export interface Gate {
  /** It outlasts a withdrawal: only the run can say that the ticket's rollouts have ended. */
  holder?: Place & { epoch: number };
  queue: Place[];
}

/** What `status` shows. */
export interface GateView {
  holder: { run: string; artifacts: string[] } | null;
  queue: { run: string; artifacts: string[] }[];
}

export function isSamePlace(a: Place, b: Place | undefined): boolean {
  return a.run === b?.run && a.pool === b.pool;
}

/** Those who still want the gate keep their order, and newcomers go last. */
export function lineUp(gate: Gate, wanting: readonly Place[]): void {
  const kept = gate.queue.filter((place) => wanting.some((other) => isSamePlace(place, other)));
  const added = wanting.filter((place) => !kept.some((other) => isSamePlace(place, other)));
  gate.queue = [...kept, ...added.map(({ run, pool }) => ({ run, pool }))];
}

export function isNext(gate: Gate, place: Place): boolean {
  return gate.holder === undefined && isSamePlace(place, gate.queue[0]);
}

export function enter(gate: Gate, { run, pool }: Place, epoch: number): void {
  gate.holder = { run, pool, epoch };
  gate.queue = gate.queue.filter((other) => !isSamePlace(other, gate.holder));
}

/** With no epoch, whichever of the run's tickets holds it. */
export function release(gate: Gate, run: string, epoch = gate.holder?.epoch): void {
  if (gate.holder?.run === run && gate.holder.epoch === epoch) delete gate.holder;
}

export function viewOf({ holder, queue }: Gate): GateView {
  const view = ({ run, pool }: Place): GateView['queue'][number] => ({ run, artifacts: pool.split('+') });
  return { holder: holder ? view(holder) : null, queue: queue.map(view) };
}
