// A rule reads "keyword, keyword => category". Each keyword found in a ticket votes for its category.

const COMMON = new Set(
  `about after again all also and any are been before but can cannot could did does doing for from get
  getting going got had has have hello help how into its just know like make more much need not now one
  only our out please said says should some still than thanks that the their them then there they this
  too tried trying two use want was were what when where which who why will with would yet you your`.split(
    /\s+/,
  ),
);

const stem = (word) => word.replace(/(ing|ed|es|s|e)$/, '');
const wordsOf = (text) => (text.toLowerCase().match(/\p{L}{3,}/gu) ?? []).filter((word) => !COMMON.has(word));

/** For each stem, the categories that rules give it. */
function readRules(rendered) {
  const rules = new Map();
  for (const [, keywords, category] of rendered.matchAll(/^- (.+) => (.+)$/gm)) {
    for (const key of wordsOf(keywords).map(stem)) rules.set(key, [...(rules.get(key) ?? []), category]);
  }
  return rules;
}

/** The agent. A keyword that several rules share splits its vote among them. */
export function route({ task, rendered }) {
  const [rules, votes] = [readRules(rendered), new Map()];
  for (const key of new Set(wordsOf(task.input).map(stem))) {
    const categories = rules.get(key) ?? [];
    for (const category of categories)
      votes.set(category, (votes.get(category) ?? 0) + 1 / categories.length);
  }
  const [best] = [...votes].sort((a, b) => b[1] - a[1]);
  return { output: best?.[0] ?? 'unknown' };
}

/** The proposer: a rule from the longest words of a misrouted ticket. Ratchet finds out which rules help. */
export function propose({ rendered, evidence: [{ task }] }) {
  const rules = readRules(rendered);
  const keywords = [...new Set(wordsOf(task.input))]
    .filter((word) => !rules.get(stem(word))?.includes(task.expected))
    .sort((a, b) => b.length - a.length)
    .slice(0, 4);
  return { proposal: keywords.length > 0 ? `${keywords.join(', ')} => ${task.expected}` : null };
}
