import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { BUILD } from '../../infra/host/package-files';

const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#0b7a6b"/><path d="M5 17.5l5-4v2.5l5-6v2.5l4-6" fill="none" stroke="#fff" stroke-width="2" stroke-linejoin="round" stroke-linecap="round"/></svg>',
);

export function readAsset(name: 'app.js' | 'app.css'): Promise<string> {
  return readFile(join(BUILD, 'dashboard', name), 'utf8');
}

/** Neither part may hold users' text, unless it is escaped. */
export function pageHtml(head: string, scripts: string): string {
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>Ratchet</title><link rel="icon" href="data:image/svg+xml,${ICON}">${head}</head>
<body><div id="app"></div><noscript>This page needs JavaScript.</noscript>${scripts}</body></html>
`;
}
