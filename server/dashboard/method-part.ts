// What a method changes in the dashboard. Each part replaces the usual one.
import type { JSX } from 'preact';
import type { RunOverview, RunRow } from '../../client/views/overview';
import type { Outcome } from '../../core/merge/card';
import type { Place } from './navigation';
import type { Tone } from './parts/basics';

export interface TabProps {
  overview: RunOverview;
  run: string;
  query: Place['query'];
}

export type Tabs = Record<string, (props: TabProps) => JSX.Element>;

export interface MethodPart {
  tabs?(
    usual: Record<'Overview' | 'Tasks' | 'Failures' | 'Versions' | 'Proposals' | 'Trials', Tabs[string]>,
    run: RunRow,
  ): Tabs;
  /** Beside the calls, the cost and the time. */
  Figures?: (props: { run: RunRow }) => JSX.Element;
  /** In place of the score's chart, and of the sealed test. */
  Chart?: (props: { overview: RunOverview }) => JSX.Element;
  Result?: (props: { run: RunRow }) => JSX.Element;
  /** The chart shows another quantity than the sealed test measures. */
  hasOwnScale?: boolean;
  words?: { search?: string; test?: string; tasks?: string; outcomes?: Partial<Record<Outcome, string>> };
  /** In the list, for a run with no sealed test. */
  standIn?(run: RunRow): string | undefined;
  standing?(run: RunRow): [string, Tone] | undefined;
}
