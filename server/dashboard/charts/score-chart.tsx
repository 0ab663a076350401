import { scaleLinear } from 'd3-scale';
import { clamp } from 'es-toolkit/math';
import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { whole } from '../../../core/figures';
import type { Curve, Point } from '../../../core/run/curve';
import type { TestResult } from '../../../core/statistics/confirmation';
import { score } from '../words';
import type { CostAxis } from './cost-axis';

const HEIGHT = 280;
const MARGIN = { top: 14, right: 14, bottom: 40, left: 48 };
const TEST_LANE = 84;

function describe({ note, value, interval, calls }: Point): string {
  const range = interval ? ` (${score(interval[0])} to ${score(interval[1])})` : '';
  return `${score(value)}${range} at ${whole(calls)} calls: ${note}`;
}

/** A chart is drawn at its real width, so that its text keeps its size on a narrow screen. */
function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = (): void => setWidth(box.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [box, width];
}

export function ScoreChart({
  curve: { line, dots },
  axis,
  test,
}: {
  curve: Curve;
  axis: CostAxis;
  test: TestResult | null;
}): JSX.Element {
  const [box, width] = useWidth();
  const [pointed, setPointed] = useState<number>();
  const points = [...line.points, ...dots.points].sort((a, b) => a.calls - b.calls);
  const hasBand = line.points.some(({ interval }) => interval);
  const values = [
    // A mean over tasks is shown on its whole scale, so that noise doesn't look like progress.
    ...(hasBand ? [0, 1] : []),
    ...line.points.flatMap(({ value, interval }) => interval ?? value),
    ...dots.points.map(({ value }) => value),
    ...(test ? [test.before, test.after] : []),
  ];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const right = width - MARGIN.right - (test ? TEST_LANE : 0);
  const bottom = HEIGHT - MARGIN.bottom;
  const { calls } = axis;
  const cost = scaleLinear([0, axis.at(calls) || 1], [MARGIN.left, right]);
  const x = (at: number): number => cost(axis.at(at));
  const y = scaleLinear(low === high ? [low - 0.5, high + 0.5] : [low, high], [bottom, MARGIN.top]).nice(5);

  // A score holds until the next one, so the line and its band go in steps.
  const steps = (of: (point: Point) => number): string[] =>
    line.points.flatMap((point, index) =>
      [point.calls, line.points[index + 1]?.calls ?? calls].map((at) => `${x(at)},${y(of(point))}`),
    );
  const band = [
    ...steps(({ interval, value }) => interval?.[1] ?? value),
    ...steps(({ interval, value }) => interval?.[0] ?? value).reverse(),
  ];
  const shown = pointed === undefined ? undefined : points[pointed];

  const pointAt = ({ offsetX, offsetY }: PointerEvent): void => {
    const distances = points.map((point) => Math.hypot(x(point.calls) - offsetX, y(point.value) - offsetY));
    setPointed(distances.indexOf(Math.min(...distances)));
  };
  const stepBy = (event: KeyboardEvent): void => {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    setPointed(clamp((pointed ?? -1) + by, 0, points.length - 1));
  };

  return (
    <div
      ref={box}
      class="chart"
      tabIndex={0}
      role="group"
      aria-label="Score against cost. The arrow keys go through its points."
      onKeyDown={stepBy}
    >
      {width > 0 && (
        <svg
          width={width}
          height={HEIGHT}
          aria-hidden="true"
          onPointerMove={pointAt}
          onPointerLeave={() => setPointed(undefined)}
        >
          {y.ticks(5).map((tick) => (
            <g key={tick} transform={`translate(0 ${y(tick)})`}>
              <line class="grid" x1={MARGIN.left} x2={width - MARGIN.right} />
              <text x={MARGIN.left - 8} dy="0.32em" text-anchor="end">
                {y.tickFormat(5, Math.max(-low, high) >= 1e4 ? '~s' : undefined)(tick)}
              </text>
            </g>
          ))}
          {cost.ticks(Math.max(2, (right - MARGIN.left) / 100)).map((tick) => (
            <text key={tick} x={cost(tick)} y={bottom + 18} text-anchor="middle">
              {axis.label(tick)}
            </text>
          ))}
          <text x={(MARGIN.left + right) / 2} y={HEIGHT - 4} text-anchor="middle">
            {axis.name}
          </text>
          {hasBand && <polygon class="band" points={band.join(' ')} />}
          <polyline class="line" points={steps(({ value }) => value).join(' ')} />
          {dots.points.map((point, index) => (
            <circle key={index} class="tried" cx={x(point.calls)} cy={y(point.value)} r={3.5} />
          ))}
          {line.points.length <= 60 &&
            line.points.map((point, index) => (
              <circle key={index} class="kept" cx={x(point.calls)} cy={y(point.value)} r={3.5} />
            ))}
          {test && (
            <g class="sealed" transform={`translate(${right + 26} 0)`}>
              <line class="divider" x1={-14} x2={-14} y1={MARGIN.top} y2={bottom} />
              <line y1={y(test.before)} y2={y(test.after)} />
              <circle class="before" cy={y(test.before)} r={4.5} />
              <circle cy={y(test.after)} r={5} />
              <text x={10} y={y(test.after)} dy="0.32em">
                {score(test.after)}
              </text>
              {Math.abs(y(test.before) - y(test.after)) > 14 && (
                <text x={10} y={y(test.before)} dy="0.32em">
                  {score(test.before)}
                </text>
              )}
              <text x={22} y={HEIGHT - 4} text-anchor="middle">
                sealed test
              </text>
            </g>
          )}
          {shown && <circle class="pointed" cx={x(shown.calls)} cy={y(shown.value)} r={7} />}
        </svg>
      )}
      <p class="legend" aria-live="polite">
        {shown ? (
          describe(shown)
        ) : (
          <>
            <span class="key kept">{line.name}</span>
            {hasBand && <span class="key band">95% interval</span>}
            {dots.points.length > 0 && <span class="key tried">{dots.name}</span>}
          </>
        )}
      </p>
    </div>
  );
}
