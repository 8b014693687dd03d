// Binary frames carry keys one way and output the other. The page's text frames are `PageMessage`s.

export const subprotocol = 'twin-terminal';

export interface Size {
  columns: number;
  rows: number;
}

/** The first size opens the session. `drawn` counts output bytes, so that a flood waits for the page. */
export type PageMessage = Size | { drawn: number };

export const closeCodes = { sessionEnded: 1000, badMessage: 1008, noSession: 1011 } as const;
