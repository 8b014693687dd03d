import { createHash } from 'node:crypto';
import { colours } from './colours.js';
import { ticketHeader } from './protocol.js';

/** The bundled text of `browser/`. */
export interface PageAssets {
  script: string;
  style: string;
}

export interface Heading {
  project: string;
  /** The failing command, as shell text. */
  command: string;
  machine: string;
}

export interface Page {
  headers: Record<string, string>;
  body: string;
}

export const commonHeaders = {
  'Cache-Control': 'no-store',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'X-Robots-Tag': 'noindex',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  [ticketHeader]: 'checked',
};

const keys = `<nav id="keys" aria-label="Keys">
<button data-key="Escape">Esc</button>
<button data-key="Tab">Tab</button>
<button id="control" aria-pressed="false">Ctrl</button>
<button data-key="Left" aria-label="Left">←</button>
<button data-key="Down" aria-label="Down">↓</button>
<button data-key="Up" aria-label="Up">↑</button>
<button data-key="Right" aria-label="Right">→</button>
<button id="paste">Paste</button>
</nav>`;

/** One document that loads nothing else, so it works under any path and query that a tunnel gives it. */
export function terminalPage({ script, style }: PageAssets, heading: Heading, ticket: string): Page {
  const [project, command, machine] = [heading.project, heading.command, heading.machine].map(escapeHtml);
  const body = `<body data-ticket="${ticket}">
<header>
<h1>${project}</h1>
${command && `<p id="command" title="${command}">fails on <code>${command}</code></p>`}
<p id="machine">twin machine ${machine}</p>
<p id="size"></p>
<div id="state"><p role="status">Connecting…</p><button id="next" hidden></button></div>
</header>
${keys}
<main></main>
<script>${script}</script>
</body>`;
  return pageOf(`${project}: ${command} · twin`, style, body, [
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    "connect-src 'self'",
  ]);
}

/** For someone who is not let in, so it names neither the project nor the machine. */
export function refusalPage(message: string): Page {
  const style = `body { max-width: 34em; margin: 15vh auto; padding: 0 20px; font: 16px/1.5 system-ui, sans-serif;
background: ${colours.background}; color: ${colours.foreground}; } h1 { font-size: 20px; }`;
  return pageOf(
    'twin',
    style,
    `<body><main><h1>twin terminal</h1><p>${escapeHtml(message)}</p></main></body>`,
  );
}

function pageOf(title: string, style: string, body: string, allowed: string[] = []): Page {
  const policy = [
    "default-src 'none'",
    ...allowed,
    // xterm.js colours cells with style elements and attributes. A style can load nothing here.
    "style-src 'unsafe-inline'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
  return {
    headers: { 'Content-Type': 'text/html; charset=utf-8', 'Content-Security-Policy': policy },
    body: `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${style}</style>
</head>
${body}
</html>
`,
  };
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
