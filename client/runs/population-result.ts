import type { Transcript, Turn } from '../../core/debate/transcript';
import type { PopulationProgress } from '../../core/run/population-steering';
import type { Archive } from '../../infra/store/archive';

export interface DebateResult extends Pick<
  Transcript,
  'id' | 'depth' | 'point' | 'answer' | 'hasMajority' | 'wasCut'
> {
  debaters: string[];
  turns: Turn[];
  children: DebateResult[];
}

/** What `method: population` adds to a run's result. */
export interface PopulationResult {
  population: Pick<PopulationProgress, 'generation' | 'size' | 'champion'>;
  /** For a run with a `question`. */
  debate: DebateResult;
}

function debateResultOf({
  id,
  depth,
  point,
  answer,
  hasMajority,
  wasCut,
  seats,
  turns,
  children,
}: Transcript): DebateResult {
  return {
    id,
    depth,
    point,
    answer,
    hasMajority,
    wasCut,
    debaters: seats.map(({ genome }) => genome.id),
    turns,
    children: children.map(debateResultOf),
  };
}

export async function populationResultOf(
  archive: Archive,
  { generation, size, champion, answer }: PopulationProgress,
): Promise<Partial<PopulationResult>> {
  return {
    population: { generation, size, champion },
    debate: answer === undefined ? undefined : debateResultOf(await archive.value<Transcript>(answer)),
  };
}
