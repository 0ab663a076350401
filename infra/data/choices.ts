// The options of a multiple-choice question, as a model should see them.
import { own } from '../../core/collections';
import { asText, isRecord, type Json } from '../../core/json';
import type { Table } from './table';

const LISTS = ['choices', 'options', 'answer_choices'];
const ONE_CHOICE = /^(?:(?:option|choice)_?[a-j\d]|[a-j])$/;

/** A column that lists them, or one column for each, from the first on. */
export function choiceColumns({ columns }: Table): string[] {
  const single = columns.filter((key) => ONE_CHOICE.test(key));
  return LISTS.filter((key) => columns.includes(key))
    .slice(0, 1)
    .concat(single.length > 1 && single.some((key) => /[a01]$/.test(key)) ? single : []);
}

/** Marks each choice as the expected values name them: by letter, by number, or not at all. */
export function choiceWriter(
  { rows }: Table,
  key: string,
  expected = '',
): (cell: Json | undefined) => string | undefined {
  const answers = rows.map(({ cells }) => asText(own(cells, expected)).trim());
  const lists = rows
    .map(({ cells }) => own(cells, key))
    .map((cell) => (Array.isArray(cell) ? cell : undefined));
  const areTexts = answers.every((answer, row) => lists[row]?.some((each) => asText(each).trim() === answer));
  const areNumbers = answers.every((answer) => /^\d+$/.test(answer));
  const countsFromOne = answers.some((answer, row) => Number(answer) === lists[row]?.length);
  const markOf = (index: number): string =>
    areTexts ? '-' : `${areNumbers ? index + Number(countsFromOne) : String.fromCharCode(65 + index)}.`;

  return (cell) => {
    const { label, text } = isRecord(cell) ? cell : {};
    const lines =
      Array.isArray(label) && Array.isArray(text)
        ? text.map((choice, index) => `${asText(label[index])}. ${asText(choice)}`)
        : Array.isArray(cell) && cell.map((choice, index) => `${markOf(index)} ${asText(choice)}`);
    return lines ? `\n${lines.join('\n')}` : undefined;
  };
}
