import fc from 'fast-check';
import { range } from '../../core/collections';
import { cardsIn, emptyPool, isReady, refileDoubted, second, takeCards } from '../../core/merge/pool';
import { MOST_PROBES, takeProbationers } from '../../core/search/probation';
import { addPair, EMPTY_TALLY } from '../../core/statistics/tally';
import { decideAhead, decideSequentially } from '../../core/trial/acceptance';

const tallyOf = (wins, losses, pairs) =>
  range(pairs).reduce(
    (tally, pair) => addPair(tally, Number(pair >= wins && pair < wins + losses), Number(pair < wins)),
    EMPTY_TALLY,
  );

test.each([
  [6, 4, 24, {}, 'continue'],
  [6, 4, 24, { standing: 'seconded' }, 'accept'],
  [4, 5, 24, { standing: 'seconded' }, 'continue'],
  [4, 5, 24, { standing: 'seconded', alone: true }, 'accept'],
  [1, 9, 24, { standing: 'seconded', alone: true }, 'reject'],
  [0, 0, 64, { standing: 'seconded', alone: true }, 'unsure'],
  [5, 5, 24, { standing: 'probation' }, 'unsure'],
  [30, 24, 150, { last: true }, 'accept'],
  [30, 24, 150, { last: true, standing: 'probation' }, 'unsure'],
  [12, 1, 24, { standing: 'probation' }, 'accept'],
])('%i wins and %i losses in %i pairs, with %j: %s', (wins, losses, pairs, terms, decision) => {
  expect(decideSequentially({ tally: tallyOf(wins, losses, pairs), last: false, delta: 0.3, ...terms })).toBe(
    decision,
  );
});

test('lanes that choose at the same moment spread over the cards, and give up on each in the end', () => {
  const [waiting, probes] = [range(12).map((edit) => ({ edit: `e${edit}` })), {}];
  const taken = range(100).flatMap(() => takeProbationers(waiting, probes));
  expect(new Set(taken.slice(0, 12)).size).toBe(12);
  expect(taken).toHaveLength(12 * MOST_PROBES);
});

test('however cards are seconded and bulk trials fail, none is lost or tried in bulk twice, and few are kept', () => {
  const actions = fc.array(fc.tuple(fc.constantFrom('file', 'second', 'try', 'end'), fc.nat(30)), {
    minLength: 30,
  });
  fc.assert(
    fc.property(actions, (steps) => {
      const [pool, gone, inBulk] = [emptyPool(), [], []];
      let filed = 0;
      for (const [action, number] of steps) {
        const terms = { poolSize: 4, bulkAt: action === 'end' ? 1 : 36 };
        if (action === 'file')
          pool.probation.push(...range(number).map(() => ({ id: filed++, tries: 0, standing: 'probation' })));
        else if (action === 'second') second(pool, [filed - number]);
        else if (isReady(pool, terms)) {
          const cards = takeCards(pool, terms);
          if (new Set(cards.map(({ standing }) => standing)).size > 1) return false;
          if (cards[0].standing === 'seconded') gone.push(...cards.map(({ id }) => id));
          else {
            inBulk.push(...cards.map(({ id }) => id));
            gone.push(...refileDoubted(pool, cards).map(({ card }) => card));
          }
        }
      }
      expect([...gone, ...cardsIn(pool).map(({ id }) => id)].sort((a, b) => a - b)).toEqual(range(filed));
      expect(new Set(inBulk).size).toBe(inBulk.length);
      expect(pool.probation.filter(({ tries }) => tries > 0).length).toBeLessThanOrEqual(40);
    }),
  );
});

test('a verdict goes ahead of the pairs in flight only if they could not overturn it, or it closes no card', () => {
  const ahead = (wins, losses, inFlight, standing) =>
    decideAhead({ tally: tallyOf(wins, losses, 24), last: false, delta: 0.3, standing }, inFlight);
  expect([ahead(20, 0, 4), ahead(20, 0, 16), ahead(0, 20, 1), ahead(5, 5, 16, 'probation')]).toEqual([
    'accept',
    undefined,
    undefined,
    'unsure',
  ]);
});
