import type { ComponentChildren, JSX } from 'preact';
import type { Page } from '../../../client/views/sources';
import { whole } from '../../../core/figures';
import { linkHere } from '../navigation';
import type { Loaded } from '../use-view';
import { sentence } from '../words';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'neutral';

interface Children {
  children?: ComponentChildren;
}

export function Badge({ tone = 'neutral', children }: Children & { tone?: Tone }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Card({
  title,
  aside,
  children,
}: Children & { title: ComponentChildren; aside?: ComponentChildren }): JSX.Element {
  return (
    <section class="card">
      <header>
        <h2>{title}</h2>
        {aside && <div class="quiet">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export function Figure({
  label,
  note,
  children,
}: Children & { label: string; note?: ComponentChildren }): JSX.Element {
  return (
    <div class="figure">
      <span class="label">{label}</span>
      <strong>{children}</strong>
      {note && <span class="quiet">{note}</span>}
    </div>
  );
}

/** A user's text, as it is. One that is long scrolls, and so the keyboard can reach it. */
export function Text({ label, text }: { label?: string; text: string }): JSX.Element {
  const isLong = text.length > 500 || text.split('\n').length > 12;
  return (
    <div class="text">
      {label && <span class="label">{label}</span>}
      <pre tabIndex={isLong ? 0 : undefined}>{text === '' ? <span class="quiet">(empty)</span> : text}</pre>
    </div>
  );
}

export function Empty({ children }: Children): JSX.Element {
  return <p class="empty">{children}</p>;
}

export function Problem({ children }: { children: string }): JSX.Element {
  return (
    <p class="notice bad" role="alert">
      {sentence(children)}
    </p>
  );
}

export function Await<Data>({
  view,
  children,
}: {
  view: Loaded<Data>;
  children: (data: Data) => ComponentChildren;
}): JSX.Element {
  const { data, error, isStale } = view;
  return (
    <div class="stack" aria-busy={isStale}>
      {error && (
        <Problem>
          {data === undefined ? error.message : `${error.message}, so this may be out of date`}
        </Problem>
      )}
      {data === undefined ? !error && <p class="empty waiting">Loading…</p> : children(data)}
    </div>
  );
}

export function Pager({
  of: { page, pages, total },
  keeping,
}: {
  of: Page<unknown>;
  keeping?: Record<string, string>;
}): JSX.Element | null {
  if (pages === 1) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <a href={linkHere({ ...keeping, page: Math.max(1, page - 1) })} aria-disabled={page === 1}>
        ← Previous
      </a>
      <span class="quiet">
        Page {page} of {whole(pages)}, {whole(total)} in all
      </span>
      <a href={linkHere({ ...keeping, page: Math.min(pages, page + 1) })} aria-disabled={page === pages}>
        Next →
      </a>
    </nav>
  );
}

export function Choices({
  label,
  kind = 'chips',
  options,
}: {
  label: string;
  kind?: 'chips' | 'tabs' | 'grow';
  options: { title: string; href: string; isCurrent: boolean; count?: number }[];
}): JSX.Element {
  return (
    <nav class={kind} aria-label={label}>
      {options.map(({ title, href, isCurrent, count }) => (
        <a key={title} href={href} aria-current={isCurrent && 'page'}>
          {title}
          {count !== undefined && <span class="count">{whole(count)}</span>}
        </a>
      ))}
    </nav>
  );
}
