// An Evolvable that stands in for a model: it applies its workspace's memory, and reads no prompt or skill.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

export default class Clerk {
  async reloadFromFs(workspace) {
    const lines = readFileSync(resolve(workspace, 'memory/abbreviations.jsonl'), 'utf8').split('\n');
    this.meanings = new Map(lines.filter(Boolean).map((line) => JSON.parse(line).content.split(' means ')));
    this.words = (await import(pathToFileURL(resolve(workspace, 'tools/words.mjs')))).default;
  }

  // It learns nothing by itself, so it has nothing to write.
  exportToFs() {}

  solve({ input }) {
    const words = this.words(input);
    return {
      output: words.map((word) => this.meanings.get(word) ?? word).join(' '),
      steps: words.filter((word) => this.meanings.has(word)).map((word) => ({ recalled: word })),
    };
  }
}
