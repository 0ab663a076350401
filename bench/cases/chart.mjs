import { writeFileSync } from 'node:fs';
import { groupBy } from '../../dist/core/collections.js';

const COLOURS = { Ratchet: '#0b6bcb', AgentDescent: '#b45309', GEPA: '#6b7280' };
const [WIDTH, LEFT, RIGHT, TOP, ROW] = [720, 250, 60, 56, 20];
const [START, CEILING] = [0.3, 0.9];

const xOf = (reward) =>
  (LEFT + ((Math.min(1, Math.max(0.2, reward)) - 0.2) / 0.8) * (WIDTH - LEFT - RIGHT)).toFixed(1);

/** Each engine's best mean true reward in each world, with its 95% interval. */
export function writeChart(path, rows) {
  const marks = [];
  let y = TOP;
  for (const [group, results] of groupBy(rows, (row) => row.group)) {
    marks.push(`<text x="12" y="${y + 4}" font-weight="600">${group}</text>`);
    for (const [engine, settings] of groupBy(results, (row) => row.engine)) {
      const { mean, interval } = settings.reduce((best, next) => (next.mean > best.mean ? next : best));
      const [low, high] = (interval ?? [mean, mean]).map(xOf);
      marks.push(
        `<g fill="${COLOURS[engine]}"><text x="${LEFT - 10}" y="${y + 4}" text-anchor="end">${engine}</text>` +
          `<path d="M${low} ${y}H${high}" stroke="${COLOURS[engine]}" stroke-width="2"/><circle cx="${xOf(mean)}" cy="${y}" r="5"/>` +
          `<text x="${WIDTH - 12}" y="${y + 4}" text-anchor="end">${mean.toFixed(2)}</text></g>`,
      );
      y += ROW;
    }
    y += ROW / 2;
  }
  const guides = [
    [START, 'start'],
    [CEILING, 'ceiling'],
  ].map(
    ([reward, name]) =>
      `<path d="M${xOf(reward)} ${TOP - 14}V${y - ROW}" stroke="#cbd5e1" stroke-dasharray="4"/>` +
      `<text x="${xOf(reward)}" y="${y}" text-anchor="middle">${name}, ${reward}</text>`,
  );
  const lines = [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y + 14}" font-family="sans-serif" font-size="13">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    '<text x="12" y="24" font-size="15" font-weight="600">True reward after 4,000 calls in simulated worlds, with 95% intervals</text>',
    ...guides,
    ...marks,
    '</svg>',
  ];
  writeFileSync(path, `${lines.join('\n')}\n`);
}
