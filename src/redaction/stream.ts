import type { Span } from './span.js';

export interface RedactingStream {
  write(text: string): void;
  /** Gives out what was held back. */
  end(): void;
}

const BATCH = 256 * 1024;
/** Kept on both sides of a cut, so that a secret across it is seen whole. Longer than any rule's reach. */
const MARGIN = 16 * 1024;

export function createStream(
  find: (text: string) => Span[],
  render: (text: string, spans: Span[], from: number, to: number) => string,
  onText: (text: string) => void,
): RedactingStream {
  let window = '';
  /** How much of the window was given out already, and is only context. */
  let done = 0;

  const flush = (limit: number): void => {
    const spans = find(window);
    const cut = Math.max(limit, spans.find(({ start, end }) => start < limit && end > limit)?.end ?? 0);
    const text = render(window, spans, done, cut);
    if (text) onText(text);
    done = Math.min(cut, MARGIN);
    window = window.slice(cut - done);
  };

  return {
    write(text) {
      for (let at = 0; at < text.length; at += BATCH) {
        window += text.slice(at, at + BATCH);
        if (window.length >= BATCH) flush(cutBefore(window, window.length - MARGIN));
      }
    },
    end: () => flush(window.length),
  };
}

/** A line's end where one is near, and never the middle of a surrogate pair. */
function cutBefore(text: string, limit: number): number {
  const lineStart = text.lastIndexOf('\n', limit - 1) + 1;
  if (limit - lineStart < MARGIN) return lineStart;
  return /[\udc00-\udfff]/.test(text.charAt(limit)) ? limit - 1 : limit;
}
