import type { Machine } from '../../backends/backend.js';
import type { Capsule } from '../../capsule/schema.js';
import { assembleCapsule } from '../../capture/assemble.js';
import { checkEnvOptions, recordEnv } from '../../capture/environment.js';
import type { CaptureResult } from '../../capture/options.js';
import { createRecorder, type RecordedOutput } from '../../capture/recorder.js';
import { runAttempt, wasCutOffline } from '../../lab/attempts/attempt.js';
import { withFreshDownloads, withKnownDownloads } from '../../lab/attempts/caches.js';
import { type Scenario, scenarioFor } from '../../lab/attempts/scenario.js';
import { draftCapsule, withVersions } from '../../lab/draft.js';
import { type Lab, withLab } from '../../lab/lab.js';
import { LabFailure } from '../../lab/lab-failure.js';
import { createRedactor, type Redactor } from '../../redaction/index.js';
import type { ReconstructOptions } from '../../runs/options.js';
import type { RunContext } from '../../runs/progress.js';
import { TwinError, usageError } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { listSome } from '../../support/list-some.js';
import { type Attempt, cutShort } from '../../verdict/attempts.js';
import { describeMachine, type MachineFacts, undescribed } from './machine-facts.js';
import { commandFolder, patchedSource } from './source.js';

interface Run {
  startedAt: Date;
  attempt: Attempt;
  output: RecordedOutput;
  facts: MachineFacts;
}

/** Builds an environment from its description, runs the command there, and describes that run as a capsule. */
export async function reconstruct(given: ReconstructOptions, context: RunContext): Promise<CaptureResult> {
  checkEnvOptions({ includeEnv: Object.keys(given.env ?? {}) });
  const draft = draftCapsule(given, await commandFolder(given));
  return withLab(draft, given, context, (lab, options) =>
    captureOnMachine(lab, draft, options).catch((error) => {
      throw error instanceof LabFailure ? notCaptured(lab, error) : error;
    }),
  );
}

async function captureOnMachine(
  lab: Lab,
  draft: Capsule,
  options: ReconstructOptions,
): Promise<CaptureResult> {
  const values = options.env ?? {};
  const redactor = createRedactor({ env: values, home: guestPaths.home });
  const { anchor, snapshot, repo } = await patchedSource(lab, options, redactor);
  const { argv, cwd } = draft.command;
  if (cwd !== '.' && !snapshot.tree.paths.some((path) => path.startsWith(`${cwd}/`)))
    throw usageError(`the commit has no folder ${cwd}`, 'Name the folder to run in with --directory.');
  const asked = await withVersions(lab, draft, snapshot.tree);
  const scenario = await scenarioFor(lab, { capsule: asked, snapshot, captured: snapshot, anchor });
  const { startedAt, attempt, output, facts } = await runWithDownloads(lab, scenario, redactor);
  const { exitCode, durationMs } = attempt.report;
  if (attempt.report.timedOut || attempt.exceeded) {
    const { code, message } = cutShort([attempt], 'the command');
    throw new LabFailure(code, message);
  }
  if (exitCode === 127 && !facts.hasProgram) {
    throw new TwinError('command-not-found', `command not found: ${argv[0]}`, {
      hint: "Check its spelling. Start a package's program through its package manager.",
      exitCode: 127,
    });
  }
  const used = Object.entries(asked.runtimes).filter(([name]) => scenario.environment.toolchains.has(name));
  const capsule = assembleCapsule(
    {
      origin: 'sandbox',
      startedAt,
      run: {
        argv,
        cwd,
        root: guestPaths.repo,
        exitCode,
        signal: attempt.signal,
        durationMs,
        output,
      },
      os: facts.os,
      probed: { locale: facts.locale, command: { terminal: false } },
      installed: { ...facts, runtimes: { ...Object.fromEntries(used), ...facts.runtimes } },
      source: { repo },
      env: recordEnv(
        scenario.conditions.env,
        { includeEnv: Object.keys(values), platform: 'linux' },
        redactor,
      ),
    },
    redactor,
  );
  const warnings = [...facts.warnings, ...warningsOn(lab, draft, capsule)];
  return { capsule, warnings: warnings.map((warning) => redactor.text(warning)) };
}

/** A command that fetches its own tools would otherwise be recorded as failing for want of a network. */
async function runWithDownloads(lab: Lab, start: Scenario, redactor: Redactor): Promise<Run> {
  const known = await withKnownDownloads(lab, start);
  const run = await runOnce(lab, known, redactor);
  const downloaded = wasCutOffline(run.attempt) ? await withFreshDownloads(lab, known) : null;
  return downloaded ? runOnce(lab, downloaded, redactor) : run;
}

async function runOnce(lab: Lab, scenario: Scenario, redactor: Redactor): Promise<Run> {
  const recorder = createRecorder(redactor);
  const startedAt = new Date(scenario.conditions.clock ?? Date.now());
  const found: { facts?: MachineFacts | null } = {};
  const afterwards = async (machine: Machine): Promise<void> => {
    found.facts = await describeMachine(lab, machine, scenario);
  };
  lab.journal.startStep('run the command');
  const attempt = await runAttempt(lab, scenario, {
    label: 'command',
    onOutput: recorder.channel(),
    afterwards,
  });
  if (!found.facts) throw undescribed();
  return { startedAt, attempt, output: recorder.end(), facts: found.facts };
}

function warningsOn(
  { journal: { notes, refusedHosts }, options }: Lab,
  draft: Capsule,
  capsule: Capsule,
): string[] {
  const found = { ...capsule.tools, ...capsule.runtimes };
  const unused = Object.keys({ ...draft.tools, ...draft.runtimes }).filter((name) => !found[name]);
  const steps = (['setup', 'before'] as const).filter((name) => options[name]).map((name) => `--${name}`);
  return [
    ...notes,
    unused.length > 0 &&
      `The command does not seem to use ${listSome(unused)}, so that version played no part.`,
    refusedHosts.size > 0 &&
      `The machine was refused these hosts: ${listSome([...refusedHosts])}. See --allow-host.`,
    steps.length > 0 && `A capsule does not hold ${steps.join(' or ')}: give replay and verify the same.`,
  ].filter((warning) => warning !== false);
}

function notCaptured({ journal: { steps } }: Lab, { code, message }: LabFailure): TwinError {
  const output = steps.findLast((step) => !step.ok)?.outputTail;
  return new TwinError(code, `no capsule was made: ${message}${output ? `\n\n${output}` : ''}`);
}
