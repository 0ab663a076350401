// A whole method: it asks for a fix to the first task that fails, and leaves the judging to the merge workflow's trial.
import { range } from '../../core/collections';

export const toy = {
  async search(search, { state = { steps: 0 }, aftermath }) {
    const isOn = () => search.isOver !== 'ended';
    async function perform(kind, step) {
      search[kind]({ ...step, number: ++state.steps, head: search.guidance.head });
      for (;;) {
        const [ended] = (await search.next()).ended;
        if (ended || !isOn() || search.guidance.ending) return ended?.log;
      }
    }

    state.steps = Math.max(state.steps, ...(aftermath?.ended ?? []).map(({ step }) => step.number));
    await search.next();
    while (isOn() && !search.guidance.ending) {
      const log = await perform('rollOut', {
        cards: {},
        variants: [{ edits: [], tasks: range(search.sizes.train) }],
      });
      const failures = log?.variants[0]?.results.filter(({ score }) => score < 1).slice(0, 1);
      if (!failures?.length) break;
      const request = { kind: 'instruction', artifact: search.guidance.editable[0], turn: 0, mostSeen: 1 };
      const proposed = await perform('propose', {
        ...request,
        failures,
        successes: [],
        cards: [],
        tried: [],
      });
      search.commit(proposed?.cards ?? []);
      while (search.guidance.isMerging && isOn()) await search.next();
      await search.checkpoint({ state, lastStep: state.steps, open: [] });
    }
    search.stop(search.guidance.ending ?? 'patience');
    return false;
  },
};
