const signature = 'exit1:0aee0834ac9c4d2d';

export const step = (title, changes = {}) => ({
  id: title,
  title,
  ok: true,
  cached: false,
  durationMs: 0,
  exitCode: 0,
  outputTail: '',
  ...changes,
});

export const passed = {
  exitCode: 0,
  timedOut: false,
  durationMs: 1700,
  outcome: 'pass',
  signature: null,
  keyLines: [],
};

export const failed = (changes = {}) => ({
  ...passed,
  exitCode: 1,
  outcome: 'fail',
  signature,
  keyLines: ['expected 1 to be 2'],
  ...changes,
});

/** A report of a replay that reproduced, for the tests of what shows or stores one. */
export const report = (changes = {}) => ({
  verdict: 'reproduced',
  runId: 'e179d260',
  backend: 'local',
  machineId: '7f3c2a91',
  kept: false,
  expected: { outcome: 'fail', signature, keyLines: ['expected 1 to be 2'] },
  baseline: null,
  steps: [step('prepare workspace')],
  attempts: [failed()],
  notes: [],
  ...changes,
});
