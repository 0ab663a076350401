// A rule reads "word => category", and a ticket's subject is its longest word.

const subjectOf = (ticket) => ticket.split(/\W+/).sort((a, b) => b.length - a.length)[0];

export function route({ task, rendered }) {
  const rules = [...rendered.matchAll(/(\w+) => (\w+)/g)];
  return { output: rules.find(([, word]) => word === subjectOf(task.input))?.[2] ?? 'unknown' };
}

export function propose({ evidence: [{ task }] }) {
  return { proposal: `${subjectOf(task.input)} => ${task.expected}` };
}
