import type { Capsule } from '../../capsule/schema.js';
import type { HostCapture, Reporter } from '../../capture/host-capture.js';
import { findMentions } from '../../capture/suspects.js';
import { type Reading, readCaptured } from '../../failure/index.js';
import { withLab } from '../../lab/lab.js';
import { LabFailure } from '../../lab/lab-failure.js';
import type { RunContext } from '../../runs/progress.js';
import { TwinError } from '../../support/errors.js';
import { listSome } from '../../support/list-some.js';
import { bisect } from '../bisect/bisect.js';
import { homeSettings, privateProjectFiles, privateVariables } from './gather.js';
import { hostRerun } from './on-host.js';
import { backendOnThisComputer, machineReruns } from './on-machine.js';
import type { PrivateItem, Rerun } from './private-item.js';
import { type PublicCause, publicCause, withFinding } from './record.js';
import { type Finding, findCause } from './search.js';

const MIN_HOST_TIMEOUT_MS = 60_000;
const FLAKY = 'The command fails only sometimes, so twin can name no cause.';
const LABELS = { fail: 'fails', pass: 'passes', unresolved: 'fails in another way' };

interface Search {
  capsule: Capsule;
  failure: Reading;
  reporter: Reporter;
  context: RunContext;
  variables: PrivateItem[];
  settings: PrivateItem[];
  mentioned: Set<string>;
  /** Makes each run show as progress. */
  shown(rerun: Rerun): Rerun;
}

interface Answer {
  summary: string;
  cause?: PublicCause;
}

/** Finds what on this computer causes a failure, and puts that alone in the capsule. */
export async function explainFailure(captured: HostCapture, run: RunContext): Promise<HostCapture> {
  const { capsule, reporter, warnings } = captured;
  if (capsule.command.outcome === 'pass') return captured;
  // What reruns print has passed no secret rules, so it stays out of every log.
  const context: RunContext = {
    ...run,
    emit: (progress) => progress.type === 'step-started' && run.emit(progress),
  };
  let runs = 0;
  const shown =
    (rerun: Rerun): Rerun =>
    async (items) => {
      const what =
        items.length > 3 ? `${items.length} private items` : listSome(items.map(({ name }) => name));
      const title = `rerun ${++runs}, with ${what || 'nothing private'}`;
      context.emit({ type: 'step-started', title });
      const result = await rerun(items);
      context.emit({ type: 'step-started', title: `${title}: ${LABELS[result]}` });
      return result;
    };
  const variables = privateVariables(reporter, capsule);
  const search: Search = {
    ...{ capsule, reporter, context, shown, failure: readCaptured(capsule.command) },
    variables,
    mentioned: await findMentions(
      reporter.project,
      variables.map(({ name }) => name),
    ),
    settings: await homeSettings(reporter),
  };
  const onMachine = await searchOnMachines(search);
  const { summary, cause } = 'summary' in onMachine ? onMachine : await searchOnHost(search);
  const onHost =
    'summary' in onMachine
      ? []
      : [`twin searched on this computer, and not among ignored files: ${onMachine.whyNot}`];
  return {
    ...captured,
    capsule: withFinding(capsule, summary, cause),
    warnings: [...warnings, ...onHost],
    hints: [],
  };
}

async function searchOnMachines(search: Search): Promise<Answer | { whyNot: string }> {
  const { capsule, failure, reporter, context, variables, settings, shown } = search;
  try {
    const options = { cwd: reporter.project.root, backend: backendOnThisComputer() };
    const files = await privateProjectFiles(reporter, capsule);
    // Some of them may suit this computer alone, and break the command on a machine.
    const groups = [[...variables, ...settings, ...files], variables, settings, files];
    const answer = await withLab(capsule, options, context, async (lab) => {
      for (const rerun of (await machineReruns(lab, capsule, failure, reporter)).map(shown)) {
        const finding = await findCause(rerun, { groups, mentioned: search.mentioned });
        if (finding.kind === 'needs-none') return 'needs-none';
        if (finding.kind !== 'absent') return answerTo(finding, rerun, reporter);
      }
      return { whyNot: 'the failure does not show on a machine.' };
    });
    if (answer !== 'needs-none') return answer;
    const { verdict, summary } = await bisect(capsule, { ...options, keepsInstall: true }, context);
    if (verdict === 'flaky') return { summary: FLAKY };
    const needsNone = 'It needs none of your private variables, ignored files or home settings';
    return {
      summary:
        verdict === 'found' ? `${summary} ${needsNone}.` : `${needsNone}: it also fails on a clean machine.`,
    };
  } catch (error) {
    context.signal.throwIfAborted();
    if (error instanceof TwinError || error instanceof LabFailure) return { whyNot: error.message };
    throw error;
  }
}

async function searchOnHost({
  capsule,
  failure,
  reporter,
  context,
  variables,
  settings,
  shown,
  mentioned,
}: Search): Promise<Answer> {
  const all = [...variables, ...settings];
  const timeoutMs = MIN_HOST_TIMEOUT_MS + 5 * capsule.command.durationMs;
  const rerun = shown(hostRerun(reporter, failure, all, { signal: context.signal, timeoutMs }));
  return answerTo(await findCause(rerun, { groups: [all], hasFailed: true, mentioned }), rerun, reporter);
}

async function answerTo(finding: Finding, rerun: Rerun, reporter: Reporter): Promise<Answer> {
  switch (finding.kind) {
    case 'cause': {
      const cause = await publicCause(finding.items, rerun, reporter);
      const words = new Intl.ListFormat('en').format(cause.words);
      const runs = `${finding.runsEach} runs of ${finding.runsEach}`;
      return { cause, summary: `It fails with ${words}: in ${runs}, and in none without.` };
    }
    case 'needs-none':
      return {
        summary:
          'It also fails without your private variables and home settings. Ignored files were not searched, and may hold the cause, or what an earlier run wrote.',
      };
    case 'absent':
      return {
        summary:
          'The failure did not show again in a rerun with no terminal or input, so twin found no cause.',
      };
    case 'flaky':
      return { summary: FLAKY };
    case 'too-many':
      return { summary: 'The failure needs so many private items that twin gave up, and recorded none.' };
  }
}
