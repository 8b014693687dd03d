import { createHash } from 'node:crypto';

/** The bundled text of `browser/`. */
export interface PageAssets {
  script: string;
  style: string;
}

export const commonHeaders = {
  'Cache-Control': 'no-store',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'X-Robots-Tag': 'noindex',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
};

/** One document that loads nothing else, so it works under any path and query that a tunnel gives it. */
export function terminalPage(
  { script, style }: PageAssets,
  title: string,
  ticket: string,
): { headers: Record<string, string>; body: string } {
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    // xterm.js colours cells with style elements and attributes. A style can load nothing here.
    "style-src 'unsafe-inline'",
    "connect-src 'self'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
  const name = title.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const body = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>twin: ${name}</title>
<style>${style}</style>
</head>
<body data-ticket="${ticket}">
<header><h1>twin <span>${name}</span></h1><p role="status">Connecting…</p><button hidden>Connect again</button></header>
<main></main>
<script>${script}</script>
</body>
</html>
`;
  return {
    headers: { 'Content-Type': 'text/html; charset=utf-8', 'Content-Security-Policy': policy },
    body,
  };
}
