import { CAPSULE_FORMAT } from '../capsule/format.js';
import type { Capsule } from '../capsule/schema.js';
import type { Probe } from '../ecosystems/ecosystem.js';
import type { Recorded } from '../factors/host.js';
import { readCaptured } from '../failure/read-run.js';
import { type Redactor, RULES_VERSION } from '../redaction/index.js';
import { twinVersion } from '../support/package.js';
import type { RecordedOutput } from './recorder.js';

/** What is known of one run, wherever it took place. `output`, `source` and `env` are already redacted. */
interface CapsuleFacts extends Pick<Capsule, 'origin' | 'os' | 'env'> {
  probed: Recorded;
  startedAt: Date;
  run: {
    argv: string[];
    /** From `root`, with forward slashes. */
    cwd: string;
    root: string;
    program?: string;
    exitCode: number | null;
    signal: string | null;
    durationMs: number;
    output: RecordedOutput;
  };
  installed: Omit<Probe, 'warnings'>;
  source: Pick<Capsule, 'repo' | 'files' | 'bundle'>;
}

export function assembleCapsule(facts: CapsuleFacts, redactor: Redactor): Capsule {
  const { source, env, probed } = facts;
  const installed = withCleanLinks({ ...facts.installed, builds: undefined }, redactor);
  const builds = facts.installed.builds?.map((build) => ({
    ...build,
    options: Object.fromEntries(
      Object.entries(build.options).map(([name, value]) => [name, redactor.variable(name, value)]),
    ),
  }));
  const argv = redactor.argv(facts.run.argv);
  // Counted here, so that twin's own note of the project's path is not reported as a find.
  const scrubbed = { ...redactor.counts() };
  return {
    twin: CAPSULE_FORMAT,
    createdAt: facts.startedAt.toISOString(),
    generator: `twin ${twinVersion}`,
    origin: facts.origin,
    command: {
      ...describeCommand({ ...facts.run, argv, root: redactor.text(facts.run.root) }),
      ...probed.command,
    },
    os: { ...facts.os, ...probed.os },
    runtimes: installed.runtimes,
    tools: installed.tools,
    packageManagers: installed.packageManagers,
    resolved: installed.resolved,
    ...(builds && { builds }),
    repo: source.repo && { ...source.repo, ...probed.repo },
    ...(source.files && { files: source.files }),
    ...(source.bundle && { bundle: source.bundle }),
    env,
    locale: { timeZone: null, locale: null, ...probed.locale },
    redaction: {
      rulesVersion: RULES_VERSION,
      valuesIncluded: Object.keys(env).filter((name) => env[name]?.value !== undefined),
      hashedValues: Object.values(env).some(({ hash }) => hash !== undefined),
      scrubbed,
    },
  };
}

/** A package's version, or the manager that a project declares, can be a link or a path. */
function withCleanLinks(installed: CapsuleFacts['installed'], redactor: Redactor): CapsuleFacts['installed'] {
  return JSON.parse(JSON.stringify(installed), (_name, value) =>
    typeof value === 'string' && /:[/\\]/.test(value) ? redactor.text(value, 'versions.lock') : value,
  );
}

function describeCommand(run: CapsuleFacts['run']): Capsule['command'] {
  const { argv, cwd, program, exitCode, signal, root } = run;
  const result = {
    argv,
    cwd,
    ...(program && { program }),
    exitCode,
    signal,
    durationMs: Math.round(run.durationMs),
  };
  if (exitCode === 0) return { ...result, outcome: 'pass', failure: null, root };
  const output = { outputTail: run.output.tail, excerpt: run.output.excerpt };
  const { signature, keyLines } = readCaptured({ exitCode, signal, root, failure: output });
  const failure = { signature: signature ?? '', keyLines, ...output };
  return { ...result, outcome: 'fail', failure, root };
}
