// A run's score against its calls, from some or all of its progress records.
import { wilsonInterval } from '../statistics/wilson';
import type { ProgressRecord } from './stored-status';

export interface Point {
  calls: number;
  value: number;
  /** 95%, where the value is a mean over tasks. */
  interval?: [number, number];
  note: string;
}

export interface Curve {
  /** What the search took for its best at each moment. */
  line: { name: string; points: Point[] };
  /** What it tried besides. */
  dots: { name: string; points: Point[] };
}

const WHOLE_RECORDS = 64;
const SPREAD_RECORDS = 192;

/** The numbers of at most 257 of `count` records: the first, where most happens, an even spread, and the last. */
export function recordsForCurve(count: number): number[] {
  // A power of two, so that a run which grows keeps most of its points.
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(count / SPREAD_RECORDS)));
  const numbers: number[] = [];
  for (let number = 1; number < count; number += number < WHOLE_RECORDS ? 1 : stride - (number % stride))
    numbers.push(number);
  return count > 0 ? [...numbers, count] : [];
}

function meanAt(calls: number, value: number, tasks: number, note: string): Point {
  return { calls, value, interval: wilsonInterval(value, tasks), note: `${note}, ${tasks} tasks` };
}

/** For a method that commits edits. */
export function curveOfEdits(records: readonly ProgressRecord[]): Curve {
  const events = records.flatMap((record) => record.events);
  const trials = events.flatMap((event) =>
    event.type === 'trial' && event.purpose === 'trial' ? [event] : [],
  );
  const first = events.find(({ type }) => type === 'trial' || type === 'commit');
  const line =
    first && 'tally' in first && !first.tally.estimated
      ? [meanAt(0, first.tally.before / first.tally.pairs, first.tally.pairs, 'the start')]
      : [];
  const training: Point[] = [];
  for (const { status, events: news } of records) {
    for (const event of news) {
      if (event.type !== 'commit' || event.tally.estimated) continue;
      const versions = Object.entries(event.versions).map(([id, version]) => `${id} v${version}`);
      line.push(
        meanAt(event.calls, event.tally.after / event.tally.pairs, event.tally.pairs, versions.join(', ')),
      );
    }
    const { score, usage } = status;
    const series = score?.split === 'train' ? training : line;
    if (score && score.value !== series.at(-1)?.value)
      series.push(meanAt(usage.calls, score.value, score.tasks, 'dev'));
  }
  const refused = trials
    .filter(({ decision }) => decision !== 'accept')
    .map(({ calls, tally, decision }) =>
      meanAt(calls, tally.after / tally.pairs, tally.pairs, decision === 'reject' ? 'rejected' : 'unsure'),
    );
  return {
    line:
      line.length > 1
        ? { name: 'Validation score of dev', points: line }
        : {
            name: 'Estimated score of dev',
            points: [...training, ...line].sort((a, b) => a.calls - b.calls),
          },
    dots: { name: 'Candidates that did not win', points: refused },
  };
}
