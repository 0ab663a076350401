import { capitalize } from 'es-toolkit/string';
import type { ComponentChildren, JSX } from 'preact';
import type { Pair } from '../../../client/views/pairs';
import { counted } from '../../../core/text';
import { linkHere } from '../navigation';
import { score } from '../words';
import { Badge, Text } from './basics';

function SideView({ pair, name }: { pair: Pair; name: 'before' | 'after' }): JSX.Element {
  const { task, before, after } = pair;
  const [side, other] = name === 'before' ? [before, after] : [after, before];
  if (!side) return <p class="quiet">Not rolled out {name}.</p>;
  const lead = side.score - (other?.score ?? side.score);
  return (
    <div class="stack tight">
      <p class="line">
        <span>
          <strong>{capitalize(name)}</strong>{' '}
          <Badge tone={lead > 0 ? 'good' : lead < 0 ? 'bad' : 'neutral'}>{score(side.score)}</Badge>{' '}
          {Boolean(side.distance) && (
            <span
              class="quiet"
              title="The search never ran this task on that very text. This is its nearest variant."
            >
              {counted(side.distance ?? 0, 'line')} off
            </span>
          )}
        </span>
        <a
          href={linkHere({ before: before?.rollout, after: after?.rollout, side: name })}
          aria-label={`Transcript of task ${task.id}, ${name}`}
        >
          Transcript →
        </a>
      </p>
      <Text text={side.output} />
      {side.feedback !== '' && <p class="quiet feedback">{side.feedback}</p>}
    </div>
  );
}

/** One task, with what each side made of it. `children` stand beside its id. */
export function PairView({ pair, children }: { pair: Pair; children?: ComponentChildren }): JSX.Element {
  const { task } = pair;
  return (
    <li class="pair">
      <div class="stack tight">
        <p class="line">
          <strong class="clip">Task {task.id}</strong>
          {children}
        </p>
        <Text text={task.input} />
        {task.expected !== '' && <p class="quiet feedback">Expected: {task.expected}</p>}
      </div>
      <SideView name="before" pair={pair} />
      <SideView name="after" pair={pair} />
    </li>
  );
}
