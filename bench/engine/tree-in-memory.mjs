// A tree search on the in-memory `Search`. A world proposes and evaluates, and may have a program to start from.
import { InMemorySearch } from '../../dist/core/search/in-memory.js';
import { archiveSchema, archiveSettingsOf } from '../../dist/methods/tree/config.js';
import { featuresOf } from '../../dist/methods/tree/features.js';
import { growTree, newGrowing } from '../../dist/methods/tree/search.js';
import { emptyTree, ranked } from '../../dist/methods/tree/tree.js';

const DEFAULTS = {
  direction: 'maximize',
  drafts: 5,
  debugChance: 0.5,
  debugDepth: 3,
  reviews: false,
  blank: '',
};

export async function growInMemory(world, { nodes, slots, seed, archive: config }) {
  const archive = archiveSettingsOf(archiveSchema.optional().parse(config));
  const programs = new Map();

  async function growNode({ plan: { place, start } }) {
    const { number: node, stage, parent } = place;
    const rendered = programs.get(parent) ?? start;
    const code = stage === 'seed' ? start : await world.propose({ rendered, stage, node, seed });
    // As in a real run, a program that has been tried is refused and is no node.
    if ([...programs.values()].includes(code))
      return { marks: [], settlements: [{ card: '', outcome: 'unchanged' }] };
    programs.set(node, code);
    const { score = null, metrics } = await world.evaluate(code);
    const features = archive && featuresOf(archive, code, metrics);
    return { marks: [{ ...place, code: '', score, features }], settlements: [] };
  }

  let failure;
  // Nothing awaits a node, so an error must end the search before it can be thrown.
  function abandon(error) {
    failure ??= error;
    search.isOver = 'ended';
  }

  const search = new InMemorySearch({
    contents: {},
    settings: { seed },
    slots,
    calls: Infinity,
    steps: { growNode: (input) => growNode(input).catch(abandon) },
  });
  const tree = emptyTree(archive);
  await growTree(search, newGrowing({ ...DEFAULTS, nodes, archive }, tree, world.start ?? ''));
  if (failure) throw failure;
  return { best: ranked(tree, 'maximize')[0].score, nodes: tree.nodes };
}
