import { Fragment, type JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Step } from '../../../client/views/rollouts';
import { dollars, whole } from '../../../core/figures';
import { counted } from '../../../core/text';
import type { TabProps } from '../method-part';
import { linkHere } from '../navigation';
import { Await, Card, Choices, Text } from '../parts/basics';
import { useView } from '../use-view';
import { score } from '../words';

function costOf({ cost: { tokens, usd }, requests }: Step): string {
  return [
    tokens > 0 && `${whole(tokens)} tokens`,
    usd > 0 && dollars(usd),
    requests > 1 && counted(requests, 'request'),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function Rollout({ run, query }: TabProps): JSX.Element {
  const back = useRef<HTMLAnchorElement>(null);
  useEffect(() => back.current?.focus(), []);
  const sides = ['before', 'after']
    .filter((side) => query[side] !== undefined)
    .map((side) => ({ title: side, href: linkHere({ side }), isCurrent: side === query.side }));
  const rollout = (query.side === 'before' ? query.before : query.after) ?? '';
  return (
    <>
      <div class="line">
        <a ref={back} href={linkHere({ before: undefined, after: undefined, side: undefined })}>
          ← All tasks
        </a>
        <Choices label="Sides" options={sides} />
      </div>
      <Await view={useView('rollout', { run, rollout }, () => true)}>
        {({ task, steps, omitted, output, score: scored, feedback }) => (
          <div class="split">
            <div class="stack">
              <Card title={`Task ${task.id}`}>
                <Text text={task.input} />
                {task.expected !== '' && <Text label="Expected" text={task.expected} />}
              </Card>
              <Card title={`Score ${score(scored)}`}>
                <Text label="Output" text={output} />
                {feedback !== '' &&
                  !steps.some(({ blocks }) => blocks.some(({ text }) => text === feedback)) && (
                    <Text label="Feedback" text={feedback} />
                  )}
              </Card>
            </div>
            <Card title="Turn by turn">
              <ol class="timeline">
                {steps.map((step, index) => (
                  <Fragment key={index}>
                    {step.resumed && (
                      <li class="resumed">
                        <strong>Resumed here.</strong> What is above came from the journal, and was not paid
                        for again.
                      </li>
                    )}
                    <li class="stack tight">
                      <p class="line">
                        <strong>{step.title}</strong> <span class="quiet number">{costOf(step)}</span>
                      </p>
                      {step.blocks.map(({ label, text }, at) => (
                        <Text key={at} label={label} text={text} />
                      ))}
                      {step.files.length > 0 && <Text label="Workspace" text={step.files.join('\n')} />}
                    </li>
                  </Fragment>
                ))}
              </ol>
              {omitted > 0 && <p class="quiet">{counted(omitted, 'later step')} are not shown.</p>}
            </Card>
          </div>
        )}
      </Await>
    </>
  );
}
