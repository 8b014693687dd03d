/** A valid capsule of a failing run. Each of `changes` is merged one level deep. */
export function sampleCapsule(changes = {}) {
  const capsule = {
    twin: 1,
    createdAt: '2026-03-14T09:00:00.000Z',
    generator: 'twin tests',
    command: {
      argv: ['npm', 'test'],
      cwd: '.',
      exitCode: 1,
      signal: null,
      durationMs: 800,
      outcome: 'fail',
      failure: { signature: 'exit1:0123456789abcdef', keyLines: ['Error: no'], outputTail: 'Error: no\n' },
    },
    os: {
      platform: 'linux',
      arch: 'x64',
      release: '6.8.0',
      distro: 'ubuntu',
      distroVersion: '24.04',
      libc: 'glibc',
      libcVersion: '2.39',
    },
    runtimes: { node: '20.20.2' },
    tools: {},
    packageManagers: [],
    resolved: {},
    repo: {
      remote: 'https://example.com/acme/shop.git',
      commit: 'a'.repeat(40),
      branch: 'main',
      dirty: false,
      diff: '',
      diffTruncated: false,
      diffRedacted: false,
      untracked: [],
    },
    env: {},
    locale: { timeZone: 'UTC', locale: 'en-US' },
    redaction: { rulesVersion: 1, valuesIncluded: [], hashedValues: false, scrubbed: {} },
  };
  for (const [key, value] of Object.entries(changes)) {
    capsule[key] = value?.constructor === Object ? { ...capsule[key], ...value } : value;
  }
  return capsule;
}

/** A capsule's `env` that holds these values. */
export const recorded = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { state: 'set', value }]));
