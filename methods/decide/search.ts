// The paid work of a family's run: one request, practice, or training.
import { range } from '../../core/collections';
import type { Hash } from '../../core/names';
import type { Search } from '../../core/search/search';
import { isOneRequest, type DecisionNews, type DecisionSettings } from './records';

export interface Work {
  settings: DecisionSettings;
  policy: Hash;
  /** Set once the run has the family's lease, and so may train. */
  fence?: number;
  /** The first episode that has yet to be played. */
  next: number;
}

const EPISODES_IN_STEP = 8;
const STEPS_IN_WAVE = 128;

export async function carryOutWork(search: Search<Work>, work: Work): Promise<void> {
  const { settings, policy, fence } = work;
  const news = await (isOneRequest(settings)
    ? answer(search, work)
    : fence === undefined
      ? playEpisodes(search, work)
      : train(search, policy, fence));
  if (news) search.tell(news);
  else search.stop('budget');
}

/** One decision, or one run of an evidence command. */
async function answer(search: Search<Work>, { settings, policy }: Work): Promise<DecisionNews | undefined> {
  const terms = { kind: 'rollout', calls: 1 + settings.callsPerScenario, isAwaited: true } as const;
  const answered = await search.spend('answerRequest', () => ({ policy }), terms);
  return answered && { answered };
}

/** Exploring searches on the training scenarios. Each leaves a receipt of experience in the store. */
async function playEpisodes(search: Search<Work>, work: Work): Promise<DecisionNews> {
  const { episodes, callsPerScenario } = work.settings;
  const size = callsPerScenario > 0 ? 1 : EPISODES_IN_STEP;

  const play = (from: number): Promise<unknown> => {
    const count = Math.min(size, episodes - from);
    return search.spend('practise', () => ({ policy: work.policy, from, count }), {
      kind: 'rollout',
      calls: count * (1 + callsPerScenario),
      fewestCalls: from < search.sizes.train ? 1 + callsPerScenario : 1,
      rank: from,
    });
  };

  while (work.next < episodes && search.isOver !== 'ended') {
    const steps = Math.min(STEPS_IN_WAVE, Math.ceil((episodes - work.next) / size));
    await Promise.all(range(steps).map((step) => play(work.next + step * size)));
    work.next += steps * size;
    if (search.isOver === 'handover') await search.continueFrom(work);
  }
  return { practised: true };
}

/** Offline, under the family's lease: many workers verify the stored experience, and one fits a policy to it. */
async function train(search: Search<Work>, policy: Hash, fence: number): Promise<DecisionNews | undefined> {
  const free = { kind: 'rollout', calls: 0, isFree: true } as const;
  const pages = await search.ask('listExperience', {});
  const studied = await Promise.all(
    pages.map((page) => search.spend('studyExperience', () => ({ fence, page }), free)),
  );
  const lessons = studied.filter((each) => each !== undefined);
  if (lessons.length < pages.length) return undefined;
  const training = await search.spend('fitPolicy', () => ({ fence, policy, lessons }), free);
  return training && { training };
}
