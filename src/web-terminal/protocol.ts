// Binary frames carry keys one way and drawings of the screen the other. The page's text frames are
// `PageMessage`s, and the server's are empty heartbeats.

export const subprotocol = 'twin-terminal';

/** Well under the minute after which most proxies drop a quiet connection. */
export const heartbeatMs = 5000;

/** In a request, it carries the page's ticket. In an answer, it shows that twin answered and not a proxy. */
export const ticketHeader = 'twin-ticket';

export interface Size {
  columns: number;
  rows: number;
}

/** The first size opens the session. `drawn` counts output bytes, so that a flood waits for the page. */
export type PageMessage = Size | { drawn: number };

export const closeCodes = {
  sessionEnded: 1000,
  badMessage: 1008,
  noSession: 1011,
  passwordReplaced: 4000,
} as const;

/** The machine was stopped. Keyed by what became of its edits. */
export const stopCodes = { saved: 4001, none: 4002, unsaved: 4003 } as const;
