import { mapValues } from '../collections';
import { displayFolder, renderFolder } from '../files/folder';
import type { Contents, StrategyName } from './artifact';
import type { Declarations } from './diff';

/** An artifact as hooks and results have it. */
export function render(content: string, strategy: StrategyName | undefined): string {
  return strategy === 'file-tree' ? renderFolder(content) : content;
}

export function renderAll(contents: Contents, declarations: Declarations): Contents {
  return mapValues(contents, (content, id) => render(content, declarations[id]?.strategy));
}

/** An artifact as a model is shown it. A text is always whole; a folder shows the files that fit in `room`. */
export function display(content: string, strategy: StrategyName | undefined, room: number): string {
  return strategy === 'file-tree' ? displayFolder(content, room) : content;
}
