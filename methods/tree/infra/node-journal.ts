import type { Hash } from '../../../core/names';
import { RunRecords } from '../../../infra/runs/run-records';
import type { Archive } from '../../../infra/store/archive';
import { Sequence } from '../../../infra/store/sequence';
import type { NodeRecord } from '../node';

interface ProgramClaim {
  card: string;
  episode: number;
  /** The program's hash. Claims of the first release have none. */
  code?: Hash;
}

/** What the store holds of one tree. */
export class NodeJournal {
  /** A proposal that was refused leaves a gap. */
  readonly nodes: Pick<Sequence<NodeRecord>, 'read' | 'createOrAdopt' | 'numbers'>;
  private readonly folder: string;

  constructor(
    private readonly archive: Archive,
    run: string,
  ) {
    this.folder = new RunRecords(archive, run).folder;
    this.nodes = new Sequence(archive, `${this.folder}/nodes`);
  }

  /** With its analysis, which may have come later. */
  async node(number: number): Promise<NodeRecord | undefined> {
    const record = await this.nodes.read(number);
    const analysis = record && (await this.archive.read<string>(`${this.folder}/analyses/${number}`));
    return record && { ...record, analysis: analysis ?? record.analysis };
  }

  async recordAnalysis(node: number, analysis: string): Promise<void> {
    await this.archive.create(`${this.folder}/analyses/${node}`, analysis);
  }

  /** The nodes that have a program, and no record yet. */
  async unfinished(): Promise<number[]> {
    const numbers = new Set<number>();
    for (const name of await this.archive.list(`${this.folder}/screens`)) {
      const claim = await this.archive.read<ProgramClaim>(`${this.folder}/screens/${name}`);
      if (claim) numbers.add(claim.episode);
    }
    for (const number of await this.nodes.numbers()) numbers.delete(number);
    return [...numbers].sort((a, b) => a - b);
  }

  /** The node that first wrote a program: `node`, if none had. */
  claimProgram(program: Hash, node: ProgramClaim): Promise<ProgramClaim> {
    return this.archive.createOrAdopt(`${this.folder}/screens/${program}.1`, node);
  }
}
