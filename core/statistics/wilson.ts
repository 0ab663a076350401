const Z = 1.959964;

/** Wilson's 95% interval for a mean of pass/fail scores. Graded scores from 0 to 1 vary less, so for them it is wide. */
export function wilsonInterval(mean: number, count: number): [number, number] {
  const widening = Z ** 2 / count;
  const centre = (mean + widening / 2) / (1 + widening);
  const reach =
    (Z * Math.sqrt(Math.max(0, (mean * (1 - mean)) / count) + widening / (4 * count))) / (1 + widening);
  return [Math.max(0, centre - reach), Math.min(1, centre + reach)];
}
