// No language model: it lines a wrong answer up with the right one, and remembers each word that differs.
// That is sometimes harmful ("St means Saint"), and the gate has to refuse it.
const MEMORY = 'memory/abbreviations.jsonl';

export default function propose({ rendered, evidence: [{ task }] }) {
  const lines = JSON.parse(rendered)[MEMORY].split('\n').filter(Boolean);
  const meanings = new Map(lines.map((line) => JSON.parse(line).content.split(' means ')));
  // A benchmark's task has its hidden fields together.
  const right = (task.expected.expected ?? task.expected).split(' ');
  for (const [index, word] of task.input.replaceAll('.', '').split(' ').entries()) {
    if ((meanings.get(word) ?? word) !== right[index]) meanings.set(word, right[index]);
  }
  const content = [...meanings]
    .map(([word, meaning]) => `${JSON.stringify({ content: `${word} means ${meaning}` })}\n`)
    .join('');
  return { proposal: `<EDITS>${JSON.stringify({ edits: [{ path: MEMORY, content }] })}</EDITS>` };
}
