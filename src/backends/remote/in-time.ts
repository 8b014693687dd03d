/** Gives up on a request to a service after so long, or when the signal aborts, even if the request does not. */
export async function inTime<T>(
  request: (signal: AbortSignal) => Promise<T>,
  ms: number,
  signal?: AbortSignal,
): Promise<T> {
  signal?.throwIfAborted();
  const pending = new AbortController();
  const abort = (): void => pending.abort(signal?.reason);
  const timer = setTimeout(() => pending.abort(new Error(`no answer in ${Math.round(ms / 1000)} s`)), ms);
  signal?.addEventListener('abort', abort);
  try {
    return await new Promise<T>((resolve, reject) => {
      pending.signal.addEventListener('abort', () => reject(pending.signal.reason));
      request(pending.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}
