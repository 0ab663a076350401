import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { ViewerContext, type Viewer } from './caller';
import { hasToken, keepToken, report, request, RequestError } from './connection';
import { link, usePlace, type Place } from './navigation';
import { LibrariesPage } from './pages/libraries';
import { LibraryPage } from './pages/library';
import { RunPage } from './pages/run';
import { RunsPage } from './pages/runs';
import { SignIn } from './pages/sign-in';
import { Choices, Empty, Problem } from './parts/basics';
import { ThemeButton } from './parts/theme';
import { moment } from './words';

function Page({ place, viewer }: { place: Place; viewer?: Viewer }): JSX.Element {
  const [section = viewer?.roles.every((role) => role === 'promoter') ? 'libraries' : 'runs', name] =
    place.path;
  const run = report?.run ?? (section === 'runs' ? name : undefined);
  if (run !== undefined) return <RunPage key={run} id={run} place={place} />;
  if (section === 'runs') return <RunsPage query={place.query} />;
  if (section !== 'libraries') return <Empty>There is no such page.</Empty>;
  return name === undefined ? <LibrariesPage /> : <LibraryPage key={name} name={name} query={place.query} />;
}

export function App(): JSX.Element {
  const place = usePlace();
  const main = useRef<HTMLElement>(null);
  const [viewer, setViewer] = useState<Viewer | RequestError>();
  const identify = (): void => {
    request<Viewer>('dashboard/viewer').then(
      setViewer,
      (error: unknown) => error instanceof RequestError && setViewer(error),
    );
  };
  useEffect(() => (report ? undefined : identify()), []);

  // The link that led here is gone, so the keyboard starts from the new page's top.
  const subject = place.path.slice(0, 2).join('/');
  const shown = useRef(subject);
  useEffect(() => {
    if (shown.current !== subject && !report) {
      main.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    shown.current = subject;
    document.title = `${report?.run ?? place.path[1] ?? (place.path[0] === 'libraries' ? 'Libraries' : 'Runs')} · Ratchet`;
  }, [subject]);

  const known = viewer instanceof RequestError ? undefined : viewer;
  const sections = ['Runs', 'Libraries'].map((title) => ({
    title,
    href: link([title.toLowerCase()]),
    isCurrent: title.toLowerCase() === (place.path[0] ?? 'runs'),
  }));
  return (
    <ViewerContext.Provider value={known}>
      <button class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <header class="bar">
        <a class="brand" href={link([])}>
          <svg viewBox="0 0 24 24" aria-hidden="true">
            <rect width="24" height="24" rx="6" />
            <path d="M5 17.5l5-4v2.5l5-6v2.5l4-6" />
          </svg>
          Ratchet
        </a>
        {report ? (
          <span class="quiet grow">Report of {moment(report.at)}</span>
        ) : (
          <Choices label="Sections" kind="grow" options={known ? sections : []} />
        )}
        {known && hasToken() && (
          <button
            class="plain"
            title={`${known.name}, of ${known.tenant}`}
            onClick={() => (keepToken(undefined), identify())}
          >
            Sign out
          </button>
        )}
        <ThemeButton />
      </header>
      <main ref={main} tabIndex={-1}>
        {viewer instanceof RequestError &&
          (viewer.status === 401 ? (
            <SignIn
              problem={hasToken() ? viewer.message : undefined}
              onToken={(token) => (keepToken(token), identify())}
            />
          ) : (
            <Problem>{viewer.message}</Problem>
          ))}
        {(known ?? report) && <Page place={place} viewer={known} />}
      </main>
    </ViewerContext.Provider>
  );
}
