// A tree example's own proposer and evaluator, in one Python process with no sandbox. Each answer is asked for once.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setImmediate } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

const HERE = fileURLToPath(new URL('.', import.meta.url));

export function exampleWorld(name) {
  const folder = join(HERE, '../../examples', name);
  const { artifacts, tree, concurrency, sandbox } = parse(readFileSync(join(folder, 'ratchet.yaml'), 'utf8'));
  const python = spawn('python3', ['-B', join(HERE, 'tree_examples.py'), folder], {
    env: { ...process.env, ...sandbox?.env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  // A process that has ended is reported by the missing answer.
  python.stdin.on('error', () => undefined);
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  const answers = new Map();
  // One at a time, and known answers too, so that nodes end in the same order whether or not they are remembered.
  let last = Promise.resolve();

  function ask(request) {
    const line = JSON.stringify(request);
    return (last = last.then(async () => {
      if (!answers.has(line)) {
        python.stdin.write(`${line}\n`);
        const { value, done } = await lines.next();
        if (done) throw new Error('its Python process ended');
        answers.set(line, JSON.parse(value));
      }
      await setImmediate();
      return answers.get(line);
    }));
  }

  return {
    name,
    start: readFileSync(join(folder, artifacts.program.path), 'utf8'),
    options: { nodes: tree.nodes, slots: concurrency },
    propose: async (request) => (await ask(request)).proposal,
    evaluate: (code) => ask({ code }),
    close: () => python.stdin.end(),
  };
}
