import { NO_USAGE } from '../../core/budget/usage';
import { initialState } from '../../core/run/initial-state';
import { statusOf } from '../../core/run/status';
import { decideSteering } from '../../methods/decide/steering';

const {
  steer: steerDecision,
  hearFromLibrary: receiveFamilyEvent,
  testPairs: pairsInBenchmark,
} = decideSteering;

function trainer(prior) {
  const decision = { job: 'train', by: 'ada', callsPerScenario: 0, leaseMs: 1000 };
  const settings = {
    decision,
    confirm: true,
    concurrency: 8,
    oracle: { tasks: 32, budget: 0 },
    budget: { calls: 48, minutes: 1 },
  };
  const opening = { head: { policy: { blob: 'champion' } }, sizes: { train: 16, validation: 0, test: 16 } };
  return {
    ...initialState({ run: { tenant: 'default', id: 'r1' }, settings, prior }, decideSteering),
    opening,
  };
}

test('a trainer waits for the lease only while it has time, and then tests no challenger of another', () => {
  const state = { ...trainer(), decision: { practised: true } };
  receiveFamilyEvent(state, { type: 'lease-held', holder: 'r0' });
  steerDecision(state);
  expect([state.merge.outbox.pop().type, state.stopReason]).toEqual(['lease', undefined]);
  state.activeMs = 60_000;
  steerDecision(state);
  expect([state.merge.outbox, state.stopReason, pairsInBenchmark(state)]).toEqual([[], 'budget', 0]);
});

test('a trainer whose workflow was lost in the benchmark enters the same policy, and tests it on every scenario', () => {
  const status = statusOf(trainer(), decideSteering, false);
  const training = { policy: 'trained', experience: 16 };
  const state = trainer({
    progress: 3,
    status: { ...status, usage: { ...NO_USAGE, calls: 40 }, decision: { training } },
  });
  steerDecision(state);
  expect([state.children, state.merge.outbox.pop().type]).toEqual([[], 'lease']);
  receiveFamilyEvent(state, { type: 'leased', fence: 5 });
  steerDecision(state);
  expect(state.merge.outbox).toMatchObject([{ type: 'enter', fence: 5, policy: 'trained' }]);
  receiveFamilyEvent(state, { type: 'entered', challenger: { policy: { blob: 'trained' } } });
  expect(pairsInBenchmark(state)).toBe(16);
});
