import { pick } from 'es-toolkit/object';
import type { GenesisEvent, Origin } from './events';
import type { Population } from './generation';
import { byRank, type Genome } from './genome';

export interface Life extends Genome {
  origin: Origin;
  createdAt: string;
  alive: boolean;
}

export type Dated = GenesisEvent & { number: number; at: string };

export interface DebateNode {
  debate: string;
  /** What a sub-debate was about; null for the debate at the top. */
  point: string | null;
  success: boolean;
  depth: number;
  children: DebateNode[];
}

export type Relative = Life & { depth: number };
type Kin = { relatives: Relative[]; isCut: boolean };

/** All that a population's events add up to, kept so that questions about it are quick. */
export class Chronicle {
  readonly lives = new Map<string, Life>();
  readonly events: Dated[] = [];
  readonly counts: Record<string, number> = {};
  readonly debates = new Map<string, DebateNode>();
  private readonly children = new Map<string, string[]>();
  private ranked: Life[] | undefined;
  private newborn: string[] = [];
  generation = 0;

  /** @internal Events come from the ledger. */
  apply(event: Dated): void {
    this.events.push(event);
    this.ranked = undefined;
    this.counts[event.kind] = (this.counts[event.kind] ?? 0) + 1;
    switch (event.kind) {
      case 'spawn': {
        const { genome, origin, at, debate } = event;
        // Events that were being recorded when a workflow was lost are recorded again.
        if (this.lives.has(genome.id)) return;
        this.lives.set(genome.id, { ...genome, origin, createdAt: at, alive: true });
        for (const parent of genome.parents)
          this.children.set(parent, [...(this.children.get(parent) ?? []), genome.id]);
        if (debate !== undefined) this.newborn.push(genome.id);
        return;
      }
      case 'selection':
        this.generation = event.generation;
        this.newborn = [];
        return;
      case 'elimination':
        return void Object.assign(this.lives.get(event.id) ?? {}, { alive: false });
      case 'fitness_update':
        return void Object.assign(this.lives.get(event.id) ?? {}, event.standing);
      case 'fractal_spawn':
        if (this.debates.get(event.debate)?.point) return;
        return void this.debate(event.parent).children.push(
          Object.assign(this.debate(event.debate), { point: event.point, depth: event.depth }),
        );
      case 'fractal_merge':
      case 'debate_end':
        this.debate(event.debate).success = event.success;
        return;
      default:
    }
  }

  /** Living or not, best first. */
  ranking(): readonly Life[] {
    return (this.ranked ??= byRank([...this.lives.values()]));
  }

  /** The living, oldest first. */
  population(): Population {
    const genomes = [...this.lives.values()].filter(({ alive }) => alive).map(genomeOf);
    const newborn = this.newborn.filter((id) => this.lives.get(id)?.alive);
    return { generation: this.generation, genomes, newborn };
  }

  /** Itself, and then through both parents, nearest first. `isCut` if there are more beyond `maxDepth`. */
  ancestors(id: string, maxDepth: number): Kin {
    return this.walk(id, maxDepth, (each) => this.lives.get(each)?.parents);
  }

  descendants(id: string, maxDepth: number): Kin {
    return this.walk(id, maxDepth, (each) => this.children.get(each));
  }

  private walk(id: string, maxDepth: number, next: (id: string) => string[] | undefined): Kin {
    const depths = new Map([[id, 0]]);
    const relatives: Relative[] = [];
    for (const [each, depth] of depths) {
      const life = this.lives.get(each);
      if (depth > maxDepth) return { relatives, isCut: true };
      if (life) relatives.push({ ...life, depth });
      for (const other of next(each) ?? []) if (!depths.has(other)) depths.set(other, depth + 1);
    }
    return { relatives, isCut: false };
  }

  private debate(id: string): DebateNode {
    const node = this.debates.get(id) ?? { debate: id, point: null, success: false, depth: 0, children: [] };
    this.debates.set(id, node);
    return node;
  }
}

function genomeOf(life: Life): Genome {
  const genes = pick(life, ['traits', 'expertise', 'baseModel', 'promptTemplate']);
  const standing = pick(life, ['debates', 'merits', 'fitness', 'elo']);
  return { id: life.id, ...genes, ...standing, generation: life.generation, parents: life.parents };
}
