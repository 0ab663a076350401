// The same addresses as a BenchmarkAdapter. It has one split, which Ratchet divides.
import { readFileSync } from 'node:fs';

export default {
  getTasks(split, limit) {
    const [, ...rows] = readFileSync(new URL('addresses.csv', import.meta.url), 'utf8')
      .trim()
      .split(/\r?\n/);
    return (split === 'train' ? rows : []).slice(0, limit).map((row, index) => {
      const [input, expected] = row.split(',');
      return { id: `address-${index + 1}`, input, expected };
    });
  },

  evaluate({ expected }, { output }) {
    const success = output === expected;
    return { success, score: Number(success), detail: success ? '' : `It should be "${expected}".` };
  },
};
