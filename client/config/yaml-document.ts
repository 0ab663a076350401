import { relative } from 'node:path';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import { describeProblem, type Problem } from '../../core/config/explain';
import { InputError, messageOf } from '../../core/errors';
import { isRecord } from '../../core/json';

const PROBLEMS_SHOWN = 5;

export interface Located {
  value: unknown;
  /** The file and line of a field. */
  locate: (path: readonly PropertyKey[]) => string;
}

export function shownPath(file: string): string {
  return relative('.', file).startsWith('..') ? file : relative('.', file);
}

export function parseYaml(text: string, shown: string): Located {
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), {
    lineCounter,
    prettyErrors: false,
    merge: true,
  });
  const at = (offset: number): string => `${shown}:${lineCounter.linePos(offset).line}`;

  const [error] = document.errors;
  if (error) throw new InputError(`${at(error.pos[0])}: not valid YAML: ${error.message}`);
  const locate = (field: readonly PropertyKey[]): string => {
    const offset = offsetOf(document, field);
    return offset === undefined ? shown : at(offset);
  };
  try {
    return { value: document.toJS(), locate };
  } catch (cause) {
    throw new InputError(`${shown}: not valid YAML: ${messageOf(cause)}`);
  }
}

export function errorFor({ locate }: Pick<Located, 'locate'>, problems: readonly Problem[]): InputError {
  return new InputError(
    problems
      .slice(0, PROBLEMS_SHOWN)
      .map((problem) => `${locate(problem.path)}: ${describeProblem(problem)}`)
      .join('\n'),
  );
}

/** Where the deepest part of the path that exists begins. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number | undefined {
  let node: unknown = document.contents;
  let offset: number | undefined;
  for (const part of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === part)
      : undefined;
    const item: unknown = isSeq(node) && typeof part === 'number' ? node.items[part] : undefined;
    const marker = pair?.key ?? item;
    if (!isNode(marker)) break;
    node = pair ? pair.value : item;
    offset = marker.range?.[0];
  }
  return offset;
}

/** `$schema` is for editors. It is no setting, so adding or changing it doesn't make a run another one. */
export function withoutSchemaKey(value: unknown): unknown {
  if (!isRecord(value) || typeof value.$schema !== 'string') return value;
  return Object.fromEntries(Object.entries(value).filter(([key]) => key !== '$schema'));
}
