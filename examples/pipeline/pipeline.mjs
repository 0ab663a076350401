const FIELDS = { amount: /\d+\.\d\d/, currency: /\b[A-Z]{3}\b/, payee: /(?<=to )\w+/ };

const extract = (fields, text) => fields.split(',').map((name) => FIELDS[name].exec(text)[0]);
const report = (template, record) => template.replace(/\$(\d)/g, (_, position) => record[position - 1] ?? '');

export function run({ task, artifacts }) {
  const record = extract(artifacts.extract, task.input);
  return { output: { record, line: report(artifacts.report, record) } };
}

/** The first stage has failed if the expected line needs a word that its record lacks. */
export function score({ task, output }) {
  const { record, line } = JSON.parse(output);
  const isComplete = task.expected.match(/[\w.]+/g).every((word) => record.includes(word));
  const score = Number(line === task.expected);
  return { score, stages: { extract: Number(isComplete), report: score } };
}

export function propose({ artifact, artifacts, evidence: [{ task }] }) {
  if (artifact === 'extract') {
    const needed = Object.keys(FIELDS).filter((name) => task.expected.includes(extract(name, task.input)[0]));
    return { proposal: needed.join(), breaking: true };
  }
  // When it is asked for an adapter, `artifacts.extract` is already the new list.
  const record = extract(artifacts.extract, task.input);
  return {
    proposal: task.expected.replace(/[\w.]+/g, (word) =>
      record.includes(word) ? `$${record.indexOf(word) + 1}` : word,
    ),
  };
}
