import type { JSX } from 'preact';
import { counted } from '../../../core/text';
import { Tree } from '../../../server/dashboard/charts/tree';
import type { TabProps } from '../../../server/dashboard/method-part';
import { linkHere, numberIn, select } from '../../../server/dashboard/navigation';
import { Await, Badge, Card, Empty, Pager, Text } from '../../../server/dashboard/parts/basics';
import { useView } from '../../../server/dashboard/use-view';
import type { Debate } from '../client/views';

const SPEECHES = { propose: 'opens', critique: 'criticises', revise: 'revises', vote: 'votes' };

function flattened(debate: Debate, parents: string[] = []): (Debate & { parents: string[] })[] {
  return [{ ...debate, parents }, ...debate.children.flatMap((child) => flattened(child, [debate.id]))];
}

function endOf({ hasMajority, wasCut }: Debate): string {
  return wasCut ? 'cut short' : hasMajority ? 'majority' : 'split';
}

function DebateDetail({ run, record, part }: { run: string; record: number; part?: string }): JSX.Element {
  return (
    <Await view={useView('debate', { run, record }, () => true)}>
      {(top) => {
        const debates = flattened(top);
        const chosen = debates.find(({ id }) => id === part) ?? top;
        const nodes = debates.map((debate) => ({
          id: debate.id,
          parents: debate.parents,
          label: debate.point ?? debate.question,
          description: `${debate.point ?? debate.question} (${endOf(debate)})`,
          strength: debate.hasMajority ? 0.6 : 0,
        }));
        return (
          <>
            <Card title="The debate tree" aside="coloured ones reached a majority">
              <Tree
                label="Debates"
                nodes={nodes}
                nodeWidth={230}
                selected={chosen.id}
                onSelect={(id) => select({ record, part: id })}
              />
            </Card>
            <Card
              title={
                <>
                  {chosen.point === undefined ? 'The debate' : 'A sub-debate'}{' '}
                  <Badge tone={chosen.hasMajority ? 'good' : 'neutral'}>{endOf(chosen)}</Badge>
                </>
              }
            >
              <Text
                label={chosen.point === undefined ? 'Question' : 'In dispute'}
                text={chosen.point ?? chosen.question}
              />
              <Text label="Answer" text={chosen.answer ?? ''} />
              <ol class="timeline">
                {chosen.turns.map(({ genome, speech, text, isVoid }, index) => (
                  <li key={index} class="stack tight">
                    <p>
                      <strong>{genome}</strong> {SPEECHES[speech]}{' '}
                      {isVoid && <Badge tone="warn">counted for nothing</Badge>}
                    </p>
                    {text !== null && <Text text={text} />}
                  </li>
                ))}
              </ol>
            </Card>
          </>
        );
      }}
    </Await>
  );
}

export function Debates({ run, query }: TabProps): JSX.Element {
  return (
    <Await view={useView('debates', { run, page: numberIn(query.page) })}>
      {(debates) => {
        const chosen =
          numberIn(query.record) ??
          (debates.rows.find(({ subDebates }) => subDebates > 0) ?? debates.rows[0])?.record;
        if (chosen === undefined) return <Empty>No debate has ended.</Empty>;
        return (
          <div class="split">
            <div class="stack">
              <ol class="picker" aria-label="Debates, latest first">
                {debates.rows.map(({ record, id, debaters, subDebates, hasMajority }) => (
                  <li key={record}>
                    <a
                      href={linkHere({ record, part: undefined })}
                      aria-current={record === chosen && 'true'}
                    >
                      <span class="line">
                        <strong>{id.replace(/^.*-(\d+)-(\d+)$/, 'Generation $1, debate $2')}</strong>
                        {!hasMajority && <Badge>split</Badge>}
                      </span>
                      <span class="quiet">
                        {counted(debaters, 'debater')}
                        {subDebates > 0 && `, ${counted(subDebates, 'sub-debate')}`}
                      </span>
                    </a>
                  </li>
                ))}
              </ol>
              <Pager of={debates} />
            </div>
            <DebateDetail run={run} record={chosen} part={query.part} />
          </div>
        );
      }}
    </Await>
  );
}
