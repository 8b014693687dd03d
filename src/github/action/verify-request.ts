import type { Capsule } from '../../capsule/schema.js';
import { verifyChange, verifyFix } from '../../engine/recorded.js';
import { applyProjectSettings } from '../../lab/project-settings.js';
import { renderReport } from '../../report/run-report.js';
import { readLog } from '../../runs/log.js';
import type { ChangeOptions, VerifyOptions } from '../../runs/options.js';
import type { Progress } from '../../runs/progress.js';
import type { Report } from '../../runs/report.js';
import type { Inputs } from './inputs.js';
import { branchPoint, type PullRequest, settingsAtBase } from './pull-request.js';
import { log } from './runner.js';

const SHOWN_LOG_BYTES = 200_000;
/** Only people with triage rights can set a label, where anyone can write a request's text and files. */
const TEST_AT_FAULT_LABEL = 'twin:test-at-fault';

/** The verdict on a request's head commit, as a fix for a capsule. */
export async function verifyRequest(request: PullRequest, capsule: Capsule, inputs: Inputs): Promise<Report> {
  const { options, start, notes } = await optionsFor(request, inputs, capsule);
  const report = capsule.bundle
    ? await verifyOnBundle(capsule, options, start)
    : await run(capsule, { ...options, base: start });
  return { ...report, notes: [...notes, ...report.notes] };
}

/** The verdict on it by the project's own tests. */
export async function verifyRequestAlone(request: PullRequest, inputs: Inputs): Promise<Report> {
  const { options, start, notes } = await optionsFor(request, inputs, null);
  const report = await run(null, { ...options, base: start });
  return { ...report, notes: [...notes, ...report.notes] };
}

async function optionsFor(
  request: PullRequest,
  inputs: Inputs,
  capsule: Capsule | null,
): Promise<{ options: ChangeOptions; start: string; notes: string[] }> {
  const { base, head } = request;
  const { attempts, backend, setup, token } = inputs;
  // Against the base's tip, a branch that began before the bug would seem to fix it.
  const [start, settings] = await Promise.all([branchPoint(request), settingsAtBase(request)]);
  // No `cwd`: the engine trusts a clone's .npmrc and twin.json, and a checkout here is the request's.
  const given: ChangeOptions = {
    isChange: !capsule,
    projectCommand: inputs.command && !capsule ? ['sh', '-c', inputs.command] : undefined,
    ...{ attempts, backend, setup },
    testAtFault: request.labels.includes(TEST_AT_FAULT_LABEL),
    repo: base.cloneUrl,
    fix: { kind: 'ref', ref: head.commit, repo: head.cloneUrl },
    gitAuth: token ? { repositories: [base.cloneUrl, head.cloneUrl], token } : undefined,
  };
  const { options, notes } = applyProjectSettings(capsule ?? { command: { cwd: '.' } }, given, settings);
  if (start !== base.commit) {
    notes.push(
      `The branch is behind its base, so it is judged against ${start.slice(0, 12)}, where it began. Update it to judge it against the base as it is now.`,
    );
  }
  if (given.testAtFault) notes.push(`The label ${TEST_AT_FAULT_LABEL} says that the test was at fault.`);
  return { options, start, notes };
}

/** A bundle is its own baseline, so the base is tried as a fix too: it must not be one already. */
async function verifyOnBundle(capsule: Capsule, options: VerifyOptions, start: string): Promise<Report> {
  const report = await run(capsule, options);
  if (report.outcome !== 'fixed') return report;
  const atBase = await run(capsule, {
    ...options,
    also: undefined,
    related: false,
    fix: { kind: 'ref', ref: start },
  });
  if (atBase.outcome === 'still-failing') return report;
  const at = `at the base, ${start.slice(0, 12)}`;
  const reason = atBase.attempts.some(({ outcome }) => outcome === 'pass')
    ? { code: 'already-fixed', message: `the command already passes ${at}, so this change may fix nothing.` }
    : { code: 'baseline-different', message: `the bundle's failure does not show ${at}.` };
  return {
    ...report,
    verdict: 'inconclusive',
    outcome: 'inconclusive',
    reason,
    fixedIn: undefined,
    evidence: undefined,
  };
}

async function run(capsule: Capsule | null, options: ChangeOptions): Promise<Report> {
  const onProgress = (progress: Progress): void => {
    if (progress.type === 'step-started') log(`… ${progress.title}`);
  };
  const report = await (capsule
    ? verifyFix(capsule, { ...options, onProgress })
    : verifyChange({ ...options, onProgress }));
  if (report.outcome !== 'fixed') log((await readLog(report.runId, -SHOWN_LOG_BYTES)).text);
  log(renderReport(report));
  return report;
}
