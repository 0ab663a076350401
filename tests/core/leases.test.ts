import { sum } from 'es-toolkit/math';
import fc from 'fast-check';
import { LeaseAccount, openAccount } from '../../core/budget/lease-account';
import { divide, openLease, recordReport } from '../../core/budget/lease-book';
import { NOTHING } from '../../core/budget/resources';
import { NO_USAGE } from '../../core/budget/usage';
import { range } from '../../core/collections';

const LIMITS = { slots: 4, calls: 40, tokens: 0, usd: 0 };
const COMMON = { resumes: 0, metered: { tokens: false, usd: false } };

test('however messages are delayed or repeated, children together never pass the slots or the budget', () => {
  const actions = fc.array(
    fc.tuple(
      fc.constantFrom('ask', 'finish', 'report', 'hear', 'divide', 'deliver', 'keep'),
      fc.nat(2),
      fc.nat(9),
    ),
    { minLength: 400, maxLength: 600 },
  );
  let mostSpent = 0;
  fc.assert(
    fc.property(actions, (steps) => {
      const children = range(3).map(() => ({
        entry: openLease({ ...NOTHING, slots: 2, calls: 8 }),
        directive: 'run',
        holdBack: NOTHING,
        grants: [],
        reports: [],
        running: [],
      }));
      for (const [index, grant] of divide(children, LIMITS, COMMON).entries())
        children[index].account = new LeaseAccount(openAccount({}, grant));
      for (const [action, index, number] of steps) {
        const { account, entry, grants, reports, running } = children[index];
        const claim = {
          kind: 'rollout',
          calls: number + 1,
          rank: 0,
          answer: (reserved) => running.push({ claim, reserved }),
        };
        if (action === 'ask') account.request(claim);
        if (action === 'finish' && running[0])
          account.settle(running[0].claim, {
            ...NO_USAGE,
            calls: Math.min(number, running.shift().reserved.calls),
          });
        if (action === 'keep') account.standingSlots = number % 3;
        if (action === 'report') reports.push(account.takeReport());
        if (action === 'hear' && reports[0]) recordReport(entry, reports.shift());
        if (action === 'divide')
          divide(children, LIMITS, COMMON).forEach(
            (grant, other) => grant && children[other].grants.push(grant),
          );
        if (action === 'deliver' && grants[0]) account.receive(number === 0 ? grants[0] : grants.shift());
        account.admit();

        const inFlight = children.flatMap((child) => child.running);
        const spent = sum(children.map((child) => child.account.state.usage.calls));
        mostSpent = Math.max(mostSpent, spent);
        if (
          inFlight.length > LIMITS.slots ||
          spent + sum(inFlight.map(({ reserved }) => reserved.calls)) > LIMITS.calls
        )
          return false;
      }
    }),
  );
  expect(mostSpent).toBe(LIMITS.calls);
});

test('a search keeps its idle slots and needs no grant for its steps, until a trial wants them', () => {
  const claimant = (slots) => ({
    entry: openLease({ ...NOTHING, slots, calls: 8 }),
    directive: 'run',
    holdBack: NOTHING,
  });
  const [search, trial] = [claimant(4), claimant(3)];
  const account = new LeaseAccount(openAccount({}, divide([search], LIMITS, COMMON)[0]));
  const exchange = (claimants) => {
    recordReport(search.entry, account.takeReport());
    const grant = divide(claimants, LIMITS, COMMON).at(-1);
    return grant !== undefined && account.receive(grant);
  };
  account.standingSlots = 4;
  exchange([search]);
  const claim = { kind: 'rollout', calls: 4, rank: 0, answer: () => undefined };
  account.request(claim);
  account.admit();
  account.settle(claim, { ...NO_USAGE, calls: 4 });
  expect([account.hasUrgentNews(), exchange([search]), account.state.granted]).toEqual([
    false,
    false,
    LIMITS,
  ]);

  exchange([trial, search]);
  expect(account.hasUrgentNews()).toBe(true);
  exchange([trial, search]);
  expect(trial.entry.granted).toMatchObject({ slots: 3, calls: 8 });
});
