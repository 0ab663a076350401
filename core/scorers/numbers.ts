const DIGITS = String.raw`\d{1,3}(?:[,\u202f\u00a0]\d{3})+(?!\d)|\d+`;
const DECIMAL = String.raw`(?:${DIGITS})(?:\.\d+)?(?:[eE][-+]?\d+)?|(?<!\.)\.\d+`;
// A dash straight after a digit or letter is a range or a hyphen, not a sign.
const SIGN = String.raw`(?:(?<![\p{L}\p{N})])(?<sign>[-−–])[$€£¥]?)?`;
const FRACTION = String.raw`(?:(?<whole>\d+) )?(?<top>\d+) ?/ ?(?<bottom>\d+)(?!\.?\d)`;
const NUMBER = new RegExp(`${SIGN}(?:${FRACTION}|(?<decimal>${DECIMAL}))`, 'gu');

/** The last number in a text, which in a worked solution is its answer. */
export function lastNumber(text: string): number | undefined {
  const plain = text
    .replace(/(\d?)\\[dt]?frac\{(\d+)\}\{(\d+)\}/g, (_, whole: string, top: string, bottom: string) =>
      `${whole} ${top}/${bottom}`.trim(),
    )
    .replaceAll('{,}', ',');
  const groups = [...plain.matchAll(NUMBER)].at(-1)?.groups;
  if (groups === undefined) return undefined;
  const { sign, whole, top, bottom, decimal } = groups as Record<string, string | undefined>;
  const size =
    decimal === undefined
      ? Number(whole ?? 0) + Number(top) / Number(bottom)
      : Number(decimal.replace(/[,\u202f\u00a0]/g, ''));
  if (!Number.isFinite(size)) return undefined;
  return sign === undefined ? size : -size;
}
