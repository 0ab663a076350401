// What only one method has: a tree's nodes, a population's genomes and debates, and a decision's search.
import { createTwoFilesPatch } from 'diff';
import type { Transcript } from '../../core/debate/transcript';
import type { Decision, Evidence } from '../../core/decisions/decision';
import { NotFoundError } from '../../core/errors';
import { Chronicle, type Life } from '../../core/population/chronicle';
import { isGenesis } from '../../core/population/events';
import { clipped } from '../../core/text';
import type { Direction } from '../../core/tree/node';
import { readNodes, type NodeOutline, type TreeNode } from '../runs/tree-nodes';
import { pageOf, readEach, recordsOf, type Page, type RunSource } from './sources';

export interface SolutionTree {
  direction: Direction;
  best?: number;
  nodes: NodeOutline[];
}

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

export async function readSolutionTree({ records, stored }: RunSource): Promise<SolutionTree> {
  const stock = await readEach(await records.nodes.numbers(), (number) => records.nodes.read(number));
  const nodes = stock.flatMap((node) =>
    node ? [{ number: node.number, parent: node.parent, stage: node.stage, score: node.score }] : [],
  );
  return { direction: stored.tree?.direction ?? 'maximize', best: stored.tree?.best?.node, nodes };
}

export async function readNode(
  { archive, spec }: RunSource,
  number: number,
): Promise<TreeNode & { patch?: string }> {
  const [node] = await readNodes(archive, spec.id, number);
  if (node === undefined) throw new NotFoundError(`run ${spec.id} has no node ${number}`);
  const [parent] = node.parent === null ? [] : await readNodes(archive, spec.id, node.parent);
  const patch =
    parent && createTwoFilesPatch('parent', `Changed from node ${parent.number}`, parent.code, node.code);
  return { ...node, patch };
}

export async function readLineage({ ledger, stored }: RunSource): Promise<Lineage> {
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
export async function readDebates({ ledger, spec }: RunSource, page: number): Promise<Page<DebateRow>> {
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

export async function readDebate({ archive, ledger, spec }: RunSource, number: number): Promise<Debate> {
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

/** Null until the run has its answer. */
export function readAnswer({ archive, stored }: RunSource): Promise<Decision | Evidence | null> {
  const answer = stored.decision?.answer;
  return answer === undefined ? Promise.resolve(null) : archive.value(answer);
}
