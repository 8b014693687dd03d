import type { Capsule } from '../capsule/schema.js';
import type { Reading } from '../failure/index.js';
import { beginExperiments, type Experiments } from '../lab/experiments/begin.js';
import { type Lab, withLab } from '../lab/lab.js';
import { LabFailure } from '../lab/lab-failure.js';
import type { VerifyOptions } from '../runs/options.js';
import type { RunContext } from '../runs/progress.js';
import { runPath } from '../runs/record.js';
import type { Report } from '../runs/report.js';
import { unlessDiskIsFull } from '../support/disk-full.js';
import { usageError } from '../support/errors.js';
import { writeJson } from '../support/json-file.js';
import type { Evidence } from '../verdict/evidence.js';
import { type Judgement, judge, judgeWithoutEvidence } from '../verdict/judge.js';
import { capturedFailure } from './captured-failure.js';
import { findGaps } from './notes.js';
import { commonFields, type Source, verifyFields } from './report-fields.js';

/** Decides whether a fix cures the captured failure, in the reporter's environment. */
export async function verify(capsule: Capsule, given: VerifyOptions, context: RunContext): Promise<Report> {
  const recorded = capturedFailure(capsule, given.tests);
  if (!recorded)
    throw usageError('the capsule recorded a passing run; there is no failure to verify a fix for');
  return withLab(capsule, given, context, async (lab, options) => {
    const source: Source = { isOtherTree: options.base !== undefined };
    const { judgement, evidence } = await experimentUntilJudged(lab, capsule, options, recorded, source);
    const fields = verifyFields(judgement, evidence);
    return { ...fields, ...(await commonFields(lab, capsule, recorded, source, fields)) };
  });
}

async function experimentUntilJudged(
  lab: Lab,
  capsule: Capsule,
  options: VerifyOptions,
  recorded: Reading,
  source: Source,
): Promise<{ judgement: Judgement; evidence?: Evidence }> {
  try {
    const experiments = await beginExperiments(lab, capsule, options, {
      recorded,
      onSource({ snapshot, anchor }, candidate) {
        source.gaps = findGaps(lab, capsule, snapshot.tree);
        source.commit = (candidate.kind === 'tree' ? candidate.snapshot : anchor).commit;
      },
    });
    return await judgeByExperiment(lab, experiments);
  } catch (error) {
    if (error instanceof LabFailure) return { judgement: judgeWithoutEvidence(error.reason) };
    throw error;
  }
}

/** Asks the judge what it needs and gets that from the lab, until there is a verdict. */
export async function judgeByExperiment(
  { runId }: Lab,
  { evidence: first, experimenter }: Experiments,
): Promise<{ judgement: Judgement; evidence: Evidence }> {
  let evidence = first;
  let judgement = judge(evidence);
  for (; 'needs' in judgement; judgement = judge(evidence))
    evidence = await experimenter.perform(judgement.needs, evidence);
  experimenter.rememberChance(evidence);
  unlessDiskIsFull(() => writeJson(runPath(runId, 'evidence.json'), evidence));
  return { judgement, evidence };
}
