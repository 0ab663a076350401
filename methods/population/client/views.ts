import { ofRun, pageNumber, recordNumber } from '../../../client/views/define';
import type { PageRules } from '../../../client/views/overview';
import { pageOf, recordsOf, type Page, type RunSource } from '../../../client/views/sources';
import { NotFoundError } from '../../../core/errors';
import { clipped } from '../../../core/text';
import { Chronicle, type Life } from '../chronicle';
import type { Transcript } from '../debate/transcript';
import { isGenesis } from '../events';

export interface Lineage {
  genomes: Life[];
  /** How many more there are: older ones, and those that never debated or bred. */
  omitted: number;
  champion?: string;
}

export interface DebateRow {
  record: number;
  id: string;
  debaters: number;
  subDebates: number;
  hasMajority: boolean;
}

export interface Debate extends Pick<
  Transcript,
  'id' | 'question' | 'point' | 'answer' | 'hasMajority' | 'wasCut' | 'turns'
> {
  children: Debate[];
}

const MOST_GENOMES = 400;
const DEBATES_IN_PAGE = 25;
const MOST_CHARS = 20_000;

export const populationViews = {
  lineage: ofRun({}, readLineage),
  debates: ofRun({ page: pageNumber }, (source, query) => readDebates(source, query.page ?? 1)),
  debate: ofRun({ record: recordNumber }, (source, { record }) => readDebate(source, record)),
};

export const populationPages: PageRules = {
  row: () => ({ debate: undefined }),
  overview: ({ goal, population }) => ({ goal: goal ?? population?.question }),
  async inReport(source) {
    const { rows } = await readDebates(source, 1);
    return [
      { view: 'lineage' },
      { view: 'debates' },
      ...rows.map(({ record }) => ({ view: 'debate', record })),
    ];
  },
};

async function readLineage({ ledger, stored }: RunSource): Promise<Lineage> {
  const chronicle = new Chronicle();
  for (const { entry, number, at } of await recordsOf(ledger))
    if (isGenesis(entry)) chronicle.apply({ ...entry, number, at });
  const all = [...chronicle.lives.values()];
  const parents = new Set(all.flatMap((life) => life.parents));
  // Most specialists serve one sub-debate and leave no trace.
  const lives = all.filter(({ id, alive, debates }) => alive || debates > 0 || parents.has(id));
  const champion = stored.population?.champion?.id;
  const genomes = lives.filter(({ id }, index) => index >= lives.length - MOST_GENOMES || id === champion);
  return { genomes, omitted: all.length - genomes.length, champion };
}

/** Latest first. */
async function readDebates({ ledger, spec }: RunSource, page: number): Promise<Page<DebateRow>> {
  const records = await recordsOf(ledger);
  const [rootOf, counts] = [new Map<string, string>(), new Map<string, number>()];
  for (const { entry } of records) if (entry.kind === 'fractal_spawn') rootOf.set(entry.debate, entry.parent);
  for (const debate of rootOf.keys()) {
    let root = debate;
    for (let parent = rootOf.get(root); parent !== undefined; parent = rootOf.get(root)) root = parent;
    counts.set(root, (counts.get(root) ?? 0) + 1);
  }
  const rows = records.flatMap(({ number, entry }) =>
    entry.kind === 'debate_end' && entry.run === spec.id && entry.transcript !== undefined
      ? [
          {
            record: number,
            id: entry.debate,
            debaters: entry.debaters.length,
            subDebates: counts.get(entry.debate) ?? 0,
            hasMajority: entry.success,
          },
        ]
      : [],
  );
  return pageOf(rows.reverse(), page, DEBATES_IN_PAGE);
}

async function readDebate({ archive, ledger, spec }: RunSource, number: number): Promise<Debate> {
  const entry = (await ledger.records.read(number))?.entry;
  if (entry?.kind !== 'debate_end' || entry.run !== spec.id || entry.transcript === undefined)
    throw new NotFoundError(`record ${number} is no debate of run ${spec.id}`);
  const shown = ({
    id,
    question,
    point,
    answer,
    hasMajority,
    wasCut,
    turns,
    children,
  }: Transcript): Debate => ({
    id,
    question: clipped(question, MOST_CHARS),
    point,
    answer,
    hasMajority,
    wasCut,
    turns: turns.map((turn) => ({ ...turn, text: turn.text && clipped(turn.text, MOST_CHARS) })),
    children: children.map(shown),
  });
  return shown(await archive.value<Transcript>(entry.transcript));
}
