// The run's diff, with each edit's effect beside the lines that it made.
import { scaleLinear } from 'd3-scale';
import type { JSX } from 'preact';
import type { Changes, KeptEdit } from '../../../client/views/changes';
import { describeEffect } from '../../../core/ledger/describe';
import { counted } from '../../../core/text';
import { useView } from '../use-view';
import { Await, Card, Empty } from './basics';
import { DiffLine, shownLines, type Line } from './diff';

interface Stretch {
  edit?: KeptEdit;
  lines: Line[];
}

/** A longer stretch of one edit, such as a set of worked examples, shows only its first lines until it is opened. */
const FOLDED_AFTER = 8;
const LINES_ABOVE_FOLD = 4;

/** A line that several edits have stays with the edit before it, unless the lines after it say otherwise. */
function stretchesOf(lines: readonly Line[], edits: readonly KeptEdit[]): Stretch[] {
  const sets = edits.map((edit) => ({ edit, has: new Set(edit.lines) }));
  const makers = lines.map(({ kind, text }) =>
    kind === 'added' || kind === 'removed'
      ? sets.filter(({ has }) => has.has(text.replace(/\r$/, ''))).map(({ edit }) => edit)
      : [],
  );
  const stretches: Stretch[] = [];
  for (const [at, line] of lines.entries()) {
    const [last, own = []] = [stretches.at(-1), makers[at]];
    const isBlank = line.text.trim() === '' && line.kind !== 'same';
    const next = makers.slice(at, at + FOLDED_AFTER).find(({ length }) => length === 1)?.[0];
    const edit = isBlank
      ? last?.edit
      : ([next, last?.edit].find((each) => each && own.includes(each)) ?? own[0]);
    if (last && last.edit === edit) last.lines.push(line);
    else stretches.push({ edit, lines: [line] });
  }
  return stretches;
}

function EffectOf({ edit: { effect }, reach }: { edit: KeptEdit; reach: [number, number] }): JSX.Element {
  if (!effect) return <span class="effect quiet">not measured alone</span>;
  const at = (value: number): string => `${scaleLinear(reach, [5, 95])(value)}%`;
  const [low, high] = effect.interval;
  return (
    <span class="effect" title={`Measured on ${counted(effect.tasks, 'task')} that its proposer never saw`}>
      <svg class={`interval ${low > 0 ? 'good' : ''}`} aria-hidden="true" height={14}>
        <line class="zero" x1={at(0)} x2={at(0)} y1={0} y2={14} />
        <line class="range" x1={at(low)} x2={at(high)} y1={7} y2={7} />
        <circle cx={at(effect.effect)} cy={7} r={3.5} />
      </svg>
      <span class="number">{describeEffect(effect)}</span>
    </span>
  );
}

function Lines({ lines, mayFold }: { lines: Line[]; mayFold: boolean }): JSX.Element {
  const rows = lines.map((line, index) => <DiffLine key={index} line={line} />);
  if (!mayFold || rows.length <= FOLDED_AFTER) return <div class="lines">{rows}</div>;
  return (
    <div class="lines">
      {rows.slice(0, LINES_ABOVE_FOLD)}
      <details>
        <summary>{counted(rows.length - LINES_ABOVE_FOLD, 'more line')}</summary>
        {rows.slice(LINES_ABOVE_FOLD)}
      </details>
    </div>
  );
}

function Explained({ diffs, edits }: Changes): JSX.Element {
  const placed = stretchesOf(
    diffs.flatMap(({ patch }) => shownLines(patch)),
    edits,
  );
  // An edit whose lines a later one rewrote has no place in the diff.
  const reworded = edits
    .filter((edit) => !placed.some((stretch) => stretch.edit === edit))
    .map((edit): Stretch => ({ edit, lines: [{ kind: 'gap', text: `Since reworded: ${edit.text}` }] }));
  const ends = edits.flatMap(({ effect }) => effect?.interval ?? []);
  const reach: [number, number] = [Math.min(0, ...ends), Math.max(0, ...ends)];
  const stretches = [...placed, ...reworded];
  return (
    <div class="diff explained" tabIndex={0} role="group" aria-label="The diff, with each edit's effect">
      {stretches.map(({ edit, lines }, index) => (
        <section key={index} class={edit && 'edit'}>
          <Lines lines={lines} mayFold={edit !== undefined} />
          {edit && <EffectOf edit={edit} reach={reach} />}
        </section>
      ))}
    </div>
  );
}

export function WhatChanged({ run }: { run: string }): JSX.Element {
  return (
    <Card
      title="What changed"
      aside="effects with 95% intervals, on tasks that the search chose, so they run high"
    >
      <Await view={useView('changes', { run })}>
        {(changes) =>
          changes.diffs.length > 0 ? <Explained {...changes} /> : <Empty>No change has been accepted.</Empty>
        }
      </Await>
    </Card>
  );
}
