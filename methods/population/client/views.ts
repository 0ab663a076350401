import { pick } from 'es-toolkit/object';
import { ofRun, pageNumber, recordNumber } from '../../../client/views/define';
import type { PageRules } from '../../../client/views/overview';
import { pageOf, recordsOf, type RunSource } from '../../../client/views/sources';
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
    const debates = (await readDebates(source, 1)).rows.map(({ record }) => ({ view: 'debate', record }));
    return [{ view: 'lineage' }, { view: 'debates' }, ...debates];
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
async function readDebates({ ledger, spec }: RunSource, page: number) {
  const records = await recordsOf(ledger);
  const [rootOf, counts] = [new Map<string, string>(), new Map<string, number>()];
  for (const { entry } of records) if (entry.kind === 'fractal_spawn') rootOf.set(entry.debate, entry.parent);
  for (const debate of rootOf.keys()) {
    let root = debate;
    for (let parent = rootOf.get(root); parent !== undefined; parent = rootOf.get(root)) root = parent;
    counts.set(root, (counts.get(root) ?? 0) + 1);
  }
  const rows = records.flatMap(({ number: record, entry }) => {
    if (entry.kind !== 'debate_end' || entry.run !== spec.id || entry.transcript === undefined) return [];
    const { debate: id, debaters, success: hasMajority } = entry;
    return [{ record, id, debaters: debaters.length, subDebates: counts.get(id) ?? 0, hasMajority }];
  });
  return pageOf(rows.reverse(), page, DEBATES_IN_PAGE);
}

async function readDebate({ archive, ledger, spec }: RunSource, number: number): Promise<Debate> {
  const entry = (await ledger.records.read(number))?.entry;
  if (entry?.kind !== 'debate_end' || entry.run !== spec.id || entry.transcript === undefined)
    throw new NotFoundError(`record ${number} is no debate of run ${spec.id}`);
  const shown = (debate: Transcript): Debate => ({
    ...pick(debate, ['id', 'point', 'answer', 'hasMajority', 'wasCut']),
    question: clipped(debate.question, MOST_CHARS),
    turns: debate.turns.map((turn) => ({ ...turn, text: turn.text && clipped(turn.text, MOST_CHARS) })),
    children: debate.children.map(shown),
  });
  return shown(await archive.value<Transcript>(entry.transcript));
}
