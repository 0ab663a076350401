import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

const THEMES = ['auto', 'light', 'dark'] as const;
const KEY = 'ratchet-theme';

/** A file on disk may have no storage, and then the choice lasts until the page is closed. */
function inStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function ThemeButton(): JSX.Element {
  const [theme, setTheme] = useState(
    () => THEMES.find((each) => each === inStorage((storage) => storage.getItem(KEY))) ?? 'auto',
  );
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    inStorage((storage) => storage.setItem(KEY, theme));
  }, [theme]);
  return (
    <button
      class="plain"
      aria-label={`Theme: ${theme}`}
      onClick={() => setTheme(THEMES[THEMES.indexOf(theme) + 1] ?? 'auto')}
    >
      <span aria-hidden="true">◐</span> <span class="wide">{theme}</span>
    </button>
  );
}
