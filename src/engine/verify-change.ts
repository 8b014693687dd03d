import type { Capsule } from '../capsule/schema.js';
import { labelOf } from '../failure/index.js';
import { findBase } from '../lab/change/base.js';
import { beginJudging, beginSurvey, type Change } from '../lab/change/begin.js';
import { draftCapsule, withVersions } from '../lab/draft.js';
import { readCandidate, withPatch } from '../lab/experiments/candidate.js';
import { type Lab, withLab } from '../lab/lab.js';
import { LabFailure } from '../lab/lab-failure.js';
import { RUNTIMES } from '../lab/runtimes.js';
import type { ChangeOptions } from '../runs/options.js';
import type { RunContext } from '../runs/progress.js';
import type { Report } from '../runs/report.js';
import { isDocumentation, isTestPath } from '../source/fix/check-paths.js';
import { commitAt } from '../source/snapshot.js';
import { findTestCommands, type TestCommand } from '../source/test-command.js';
import { listSome } from '../support/list-some.js';
import { printable } from '../support/printable.js';
import { shellCommand } from '../support/shell.js';
import { survey } from '../verdict/change/survey.js';
import { type Evidence, failureOf, run, seriesOf } from '../verdict/evidence.js';
import { type Judgement, judgeWithoutEvidence, judgeWithoutFailure } from '../verdict/judge.js';
import { reason } from '../verdict/reasons.js';
import { journalFields, runtimeRows, verifyFields } from './report-fields.js';
import { judgeByExperiment } from './verify.js';

/** What is known of a change so far. A run that ends early reports it too. */
interface Findings {
  summary: NonNullable<Report['change']>;
  commit?: string;
  surveyed?: Evidence;
  judged?: Evidence;
}

/** A verdict with no capsule: the change's own tests, on the base's code, are the failure. */
export async function verifyChange(given: ChangeOptions, context: RunContext): Promise<Report> {
  const { ref, folder, notes } = await findBase(given);
  // Some runners wait for edits unless they are told that nobody is there.
  const draft = draftCapsule({ argv: ['true'], env: given.env }, folder, { CI: 'true' });
  return withLab(
    draft,
    { ...given, clock: given.clock ?? 'now', base: ref, isChange: true },
    context,
    async (lab, options) => {
      for (const note of notes) lab.journal.note(note);
      const found: Findings = { summary: { base: ref, tests: [] } };
      const judgement = await judgeChange(lab, draft, options, found).catch((error) => {
        if (error instanceof LabFailure) return judgeWithoutEvidence(error.reason);
        throw error;
      });
      const { judged, surveyed, summary, commit } = found;
      const failure = judged ? failureOf(judged) : null;
      const withChange =
        !judged && surveyed && seriesOf(surveyed, run('fixed')).attempts.map(({ report }) => report);
      return {
        ...verifyFields(judgement, judged),
        ...(withChange && { attempts: withChange, runtimes: runtimeRows(surveyed) }),
        testsChanged: surveyed?.fix?.checks ?? [],
        ...journalFields(lab, failure, []),
        commit,
        change: summary,
      };
    },
  );
}

async function judgeChange(
  lab: Lab,
  draft: Capsule,
  options: ChangeOptions,
  found: Findings,
): Promise<Judgement> {
  const candidate = await readCandidate(lab, draft, options.fix);
  const { clone } = candidate.kind === 'tree' ? candidate.snapshot.parent : { clone: null };
  const places = clone ? [{ kind: 'clone' as const, folder: clone.root }] : [];
  const base = await lab.journal.sourceStep(() => commitAt(lab, draft, found.summary.base, places));
  const changed =
    candidate.kind === 'patch'
      ? await withPatch(lab, base, candidate.patch)
      : candidate.kind === 'tree'
        ? candidate.snapshot
        : base;
  Object.assign(found, { commit: changed.commit, summary: { ...found.summary, base: base.commit } });
  const paths = base.tree.pathsChangedIn(changed.tree);
  if (
    paths.every(
      (path) => isDocumentation(path) && !isTestPath(path) && /\.(?:mdx?|rst|png|svg)$/.test(path),
    ) &&
    !options.command
  ) {
    const why =
      paths.length === 0
        ? `nothing differs from ${base.commit.slice(0, 12)}`
        : 'it edits only documentation, so nothing was run';
    return judgeWithoutEvidence(reason('no-failing-test', why));
  }

  const own = options.command
    ? { argv: options.command, cwd: draft.command.cwd }
    : options.projectCommand && { argv: options.projectCommand, cwd: '.' };
  const commands = own ? [own] : await findTestCommands(base.tree, changed.tree, draft.command.cwd);
  const [command, other] = commands;
  if (!command || other)
    return judgeWithoutEvidence(
      reason(
        'no-test-command',
        other
          ? `it found ${listSome(commands.map(inWords))}`
          : 'it found no test script, no runner that it knows and no `test` target',
      ),
    );
  const capsule = await withVersions(lab, { ...draft, command: { ...draft.command, ...command } }, base.tree);
  found.summary.command = inWords(command);
  found.summary.runtimes = Object.entries(capsule.runtimes).flatMap((entry) =>
    RUNTIMES.includes(entry[0]) ? entry.join(' ') : [],
  );
  return experimentOn(lab, { capsule, base, changed }, options, found);
}

async function experimentOn(
  lab: Lab,
  change: Change,
  options: ChangeOptions,
  found: Findings,
): Promise<Judgement> {
  const surveying = await beginSurvey(lab, change, options);
  let { evidence } = surveying;
  let target = survey(evidence);
  for (; 'needs' in target; target = survey(evidence))
    evidence = await surveying.experimenter.perform(target.needs, evidence);
  found.surveyed = evidence;
  if ('refuses' in target) return judgeWithoutFailure(target.refuses);
  const { judgement, evidence: judged } = await judgeByExperiment(
    lab,
    await beginJudging(lab, change, options, { ...surveying, evidence }, target),
  );
  found.judged = judged;
  found.summary.tests = [
    ...new Set(failureOf(judged).failures.map((failure) => printable(labelOf(failure)))),
  ].slice(0, 100);
  return judgement;
}

function inWords({ argv, cwd }: TestCommand): string {
  const line =
    argv[0] === 'sh' && argv[1] === '-c' && argv.length === 3 ? (argv[2] ?? '') : shellCommand(argv);
  return printable(cwd === '.' ? line : `${line} (in ${cwd})`);
}
