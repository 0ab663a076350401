// A search with hundreds of slots, in a simulated world.
import { seededRandom } from '../../core/random';
import { creditEdits } from '../../methods/descent/credit';
import { newExperiment } from '../../methods/descent/experiment';
import { scaleOf } from '../../methods/descent/scale';
import { Study } from '../../methods/descent/study';
import { TUNING } from '../../methods/descent/tuning';
import { run } from '../support/simulation';

test('more slots put no more edits under study than the largest window can tell apart', () => {
  const widthAt = (slots) =>
    scaleOf({ slots, calls: 1e5, left: 1e5, batch: 1 }, { train: 900, validation: 450 }, 0, TUNING).width;
  expect([8, 256, 1000].map(widthAt)).toEqual([46, 46, 46]);
});

test('it fits its regression a few times in a wave, and not once for each straggler', async () => {
  const random = seededRandom(1);
  const refit = jest.spyOn(Study.prototype, 'refit');
  let proposals = 0;
  const { search } = await run({
    tasks: 300,
    slots: 256,
    calls: 6000,
    score: () => Number(random() < 0.5),
    propose: () => `Idle rule ${proposals++}.`,
    duration: () => -Math.log(random()),
  });
  expect(search.calls).toBeGreaterThan(5000);
  expect(refit.mock.results.filter(({ value }) => value).length).toBeLessThan(80);
});

test('a fit takes only the latest rollouts of a task that has had hundreds', () => {
  const experiment = newExperiment({ text: { version: 1, blob: '' } });
  const sampleOf = (score) => ({
    age: 1,
    switched: [],
    tasks: Array(200).fill(0),
    scores: Array(200).fill(score),
  });
  experiment.samples.push(sampleOf(0), sampleOf(1));
  expect(creditEdits(experiment, true, TUNING).tasks.get(0)).toMatchObject({ rollouts: 128, passes: 128 });
});
