// The buttons that change something. Each is shown only to a role that may use it.
import type { JSX } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import type { PendingChange } from '../../../client/library/library-handle';
import type { RunRow } from '../../../client/views/overview';
import { messageOf } from '../../../core/errors';
import { describeTally } from '../../../core/ledger/describe';
import { useHasRole } from '../caller';
import { request } from '../connection';
import { refreshViews } from '../use-view';
import { Card, Problem } from './basics';
import { Diff } from './diff';

interface ActionProps {
  title: string;
  /** What it is about, for those who can't see the row that it is in. */
  subject: string;
  tone?: 'primary' | 'danger';
  /** Asked first, of something that can't be undone. */
  question?: string;
  takesReason?: boolean;
  act: (reason: string | undefined) => Promise<unknown>;
}

export function Action({ title, subject, tone, question, takesReason, act }: ActionProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  const [reason, setReason] = useState('');
  const carryOut = async (): Promise<void> => {
    if (isBusy) return;
    setBusy(true);
    try {
      await act(reason.trim() || undefined);
    } catch (error) {
      setProblem(messageOf(error));
      dialog.current?.showModal();
    }
    setBusy(false);
    refreshViews();
  };
  const press = (): void => {
    setProblem(undefined);
    if (question === undefined) void carryOut();
    else if (!isBusy) dialog.current?.showModal();
  };
  const confirm = (event: Event): void => {
    event.preventDefault();
    dialog.current?.close();
    void carryOut();
  };
  return (
    <>
      <button class={tone} aria-label={`${title} ${subject}`} aria-disabled={isBusy} onClick={press}>
        {title}
        {isBusy && '…'}
      </button>
      <dialog ref={dialog} aria-labelledby={heading}>
        <form class="stack" onSubmit={confirm}>
          <h2 id={heading}>
            {title} {subject}
            {problem === undefined && '?'}
          </h2>
          {problem === undefined ? <p>{question}</p> : <Problem>{problem}</Problem>}
          {takesReason && problem === undefined && (
            <label>
              Why, for the ledger (optional)
              <input
                value={reason}
                maxLength={1000}
                onInput={(event) => setReason(event.currentTarget.value)}
              />
            </label>
          )}
          <div class="buttons">
            <button type="button" onClick={() => dialog.current?.close()}>
              Go back
            </button>
            {problem === undefined && <button class={tone}>Yes, {title.toLowerCase()}</button>}
          </div>
        </form>
      </dialog>
    </>
  );
}

export function RunActions({
  run: { id, status, isStranded, approvals },
}: {
  run: RunRow;
}): JSX.Element | null {
  if (!useHasRole('operator') || (status !== 'running' && status !== 'paused')) return null;
  const order = (verb: string) => (): Promise<unknown> => request(`v1/runs/${id}/${verb}`, {});
  const isAtWork = status === 'running' && !isStranded;
  return (
    <>
      <Action
        title={isAtWork ? 'Pause' : 'Resume'}
        subject={id}
        tone={isAtWork || approvals.length > 0 ? undefined : 'primary'}
        act={order(isAtWork ? 'pause' : 'resume')}
      />
      <Action
        title="Cancel"
        subject={id}
        tone="danger"
        question="It ends for good, without its sealed test. What it has committed stays in dev."
        act={order('cancel')}
      />
    </>
  );
}

export function Approval({
  library,
  change: { id, run, tally, diffs },
}: {
  library: string;
  change: PendingChange;
}): JSX.Element {
  const order = (verb: string) => (reason: string | undefined) =>
    request(`v1/libraries/${library}/${verb}`, { change: id, reason });
  return (
    <div class="attention">
      <Card
        title={`Change ${id} waits for approval`}
        aside={`Run ${run}: validation ${describeTally(tally)}`}
      >
        {diffs.map(({ artifact, patch }) => (
          <Diff key={artifact} patch={patch} />
        ))}
        {useHasRole('promoter') && (
          <div class="buttons">
            <Action
              title="Reject"
              subject={`change ${id}`}
              tone="danger"
              question="This run will not offer it again."
              takesReason
              act={order('reject')}
            />
            <Action
              title="Approve"
              subject={`change ${id}`}
              tone="primary"
              question="It goes into dev."
              takesReason
              act={order('approve')}
            />
          </div>
        )}
      </Card>
    </div>
  );
}
