import type { JSX } from 'preact';
import type { Tone } from '../parts/basics';

export interface Bar {
  label: string;
  note?: string;
  value: number;
  shown: string;
  tone?: Tone;
  href?: string;
}

/** With values below zero, the bars go both ways from the middle. */
export function Bars({
  bars,
  most = Math.max(...bars.map(({ value }) => Math.abs(value))),
}: {
  bars: Bar[];
  most?: number;
}): JSX.Element {
  const zero = bars.some(({ value }) => value < 0) ? 50 : 0;
  return (
    <ul class="bars">
      {bars.map(({ label, note, value, shown, tone = 'neutral', href }) => {
        const length = ((100 - zero) * Math.abs(value)) / (most || 1);
        return (
          <li key={label}>
            <span class="line">
              <span>
                {href === undefined ? label : <a href={href}>{label}</a>}{' '}
                {note && <span class="quiet">{note}</span>}
              </span>
              <span class="number">{shown}</span>
            </span>
            <span class={`meter ${tone}`}>
              <span style={{ width: `${length}%`, marginLeft: `${value < 0 ? zero - length : zero}%` }} />
            </span>
          </li>
        );
      })}
    </ul>
  );
}
