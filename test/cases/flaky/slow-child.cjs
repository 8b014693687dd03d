// Holds up a `node -e` for two seconds, as a busy computer would.
if (process.execArgv.includes('-e')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);
