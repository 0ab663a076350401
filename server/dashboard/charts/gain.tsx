import { scaleLinear } from 'd3-scale';
import type { JSX } from 'preact';
import { describeAlpha, describeChance, notesOnTest, signed } from '../../../core/ledger/describe';
import {
  describeMeasures,
  describeSetbacks,
  isConfirmed,
  whyUnconfirmed,
  type TestResult,
} from '../../../core/statistics/confirmation';
import { counted } from '../../../core/text';
import { score, sentence } from '../words';

/** The gain's interval against zero. Without `reach`, the axis is as long as this interval needs. */
export function GainInterval({ test, reach }: { test: TestResult; reach?: [number, number] }): JSX.Element {
  const [low, high] = test.interval;
  const scale = scaleLinear(reach ?? [Math.min(0, low), Math.max(0, high)], [6, 94]);
  const at = (value: number): string => `${scale(value)}%`;
  const isZeroLeft = scale(high) - scale(0) > 25;
  return (
    <svg
      class={`interval ${isConfirmed(test) ? 'good' : ''}`}
      role="img"
      aria-label={`95% interval ${signed(low)} to ${signed(high)}`}
      height={reach ? 14 : 44}
    >
      <line class="grid" x1="0" x2="100%" y1={7} y2={7} />
      <line class="zero" x1={at(0)} x2={at(0)} y1={0} y2={14} />
      <line class="range" x1={at(low)} x2={at(high)} y1={7} y2={7} />
      <circle cx={at(test.gain)} cy={7} r={reach ? 3.5 : 5.5} />
      {!reach && (
        <>
          <text x={at(0)} y={30} text-anchor="middle">
            0
          </text>
          <text x={isZeroLeft ? '100%' : 0} y={30} text-anchor={isZeroLeft ? 'end' : 'start'}>
            95%: {signed(low)} to {signed(high)}
          </text>
        </>
      )}
    </svg>
  );
}

export function SealedResult({ test }: { test: TestResult }): JSX.Element {
  const { gain, before, after, tasks, p, alpha, look, rows, margin, setbacks } = test;
  return (
    <div class="stack tight">
      <p class="headline">
        <strong class={isConfirmed(test) ? 'good' : undefined}>{signed(gain)}</strong>
        <span class="quiet">
          {score(before)} → {score(after)} on{' '}
          {counted(tasks, rows === 'fresh' ? 'fresh task' : 'unseen task')}
        </span>
      </p>
      <GainInterval test={test} />
      <p>
        {!isConfirmed(test)
          ? sentence(whyUnconfirmed(test))
          : margin === undefined
            ? 'The gain holds on tasks that the search never saw.'
            : `It matches the first model, to within ${margin}.`}
      </p>
      {notesOnTest(test).map((note) => (
        <p key={note}>{sentence(note)}</p>
      ))}
      <p class="quiet">
        {[
          describeChance(p),
          describeAlpha(alpha),
          `look ${look}`,
          ...describeSetbacks(setbacks),
          ...describeMeasures(test),
        ].join(' · ')}
      </p>
    </div>
  );
}
