import { failingTestsAbsent, type Reading } from '../../failure/index.js';
import type { Attempt } from '../../lab/attempts/attempt.js';
import { runOnceOrRecall } from '../../lab/attempts/baseline.js';
import { type Scenario, scenarioOn } from '../../lab/attempts/scenario.js';
import type { Replacement } from '../../lab/environment/recipe.js';
import type { Lab } from '../../lab/lab.js';
import { LabFailure } from '../../lab/lab-failure.js';
import { distanceIn } from '../../source/local-clone.js';
import { carryReporterChanges } from '../../source/reporter-changes.js';
import { looksLikeSameProject } from '../../source/same-project.js';
import type { Snapshot } from '../../source/snapshot.js';
import { listSome } from '../../support/list-some.js';
import { cutShort, resultOf } from '../verdict.js';
import { APPLY_FIX } from './candidate.js';
import { namingScenario } from './naming.js';

/** The tree whose run decides the verdict. */
export interface FixedTree {
  snapshot: Snapshot;
  /** What it is compared with, to see what the fix changed. */
  before: Snapshot;
  replacement?: Replacement;
  /** Called after a pass, with whether the failing tests passed by name. Throws when that is not enough. */
  confirm?(passedByName: boolean): Promise<void>;
}

/** A whole tree leaves out the reporter's diff, which often holds the failing test itself. */
export async function decidingTree(
  lab: Lab,
  baseline: Scenario,
  failure: Reading,
  fix: Snapshot,
): Promise<FixedTree> {
  const { capsule, anchor, snapshot: reporters } = baseline.environment.subject;
  const carried = await lab.journal.hostStep(APPLY_FIX, () => carryReporterChanges(lab, fix, capsule));
  const isHeld = carried.missing.length === 0 && carried.snapshot.tree.id === fix.tree.id;
  if (isHeld) return { snapshot: fix, before: reporters };
  const bare = await scenarioOn(lab, baseline, anchor);
  const label = "commit without the reporter's diff";
  const without = await runOnceOrRecall(lab, bare, label);
  const result = resultOf(failure, without);
  if (result === 'unfinished') throw cutShort([without], `the run of the ${label}`);
  if (result === 'same-failure') return { snapshot: fix, before: anchor };
  if (carried.missing.length === 0) {
    lab.journal.note("The failure needs the reporter's diff, so the fix was run with that diff on top.");
    return { snapshot: carried.snapshot, before: reporters };
  }
  lab.journal.note(`The reporter's diff no longer applies to the fix: ${listSome(carried.missing)}.`);
  return {
    snapshot: carried.snapshot,
    before: reporters,
    async confirm(passedByName) {
      if (passedByName && (await lacksFailingTests(lab, bare, failure, without))) return;
      throw new LabFailure(
        'reporter-diff-dropped',
        "the failure needs the reporter's diff, which does not apply to the fix, and twin did not see the reporter's own failing tests pass. Add those tests to the fix, or verify it as a patch on top of the reporter's diff.",
      );
    },
  };
}

/** Refuses a tree of another project. Returns how far apart the two commits are, where that is known. */
export async function checkKinship(
  own: Snapshot,
  other: Snapshot,
  what: string,
): Promise<[number, number] | null> {
  if (own.commit === other.commit) return null;
  const { clone } = other.parent;
  const distance = clone && (await distanceIn(clone, own.commit, other.commit));
  if (distance || (await looksLikeSameProject(own.tree, other.tree))) return distance;
  throw new LabFailure(
    'other-project',
    `${what} is a tree of another project than the capsule's. Name a commit or a clone of the reporter's project.`,
  );
}

export function distanceNote([behind, ahead]: [number, number]): string {
  const commits = (count: number): string => `${count} commit${count === 1 ? '' : 's'}`;
  const lag = behind > 0 ? ` and ${commits(behind)} behind` : '';
  return `The fix is ${commits(ahead)} ahead of${lag} the capsule's commit. The verdict covers all of that; --base judges the fix against a later commit.`;
}

/** A test that the commit had before the diff may be an older, weaker version of the reporter's. */
async function lacksFailingTests(lab: Lab, bare: Scenario, failure: Reading, run: Attempt): Promise<boolean> {
  if (failingTestsAbsent(failure, run.reading)) return true;
  const naming = namingScenario(bare, failure);
  if (!naming) return false;
  const named = await runOnceOrRecall(lab, naming, "commit without the reporter's diff, with test names");
  return !named.report.timedOut && failingTestsAbsent(failure, named.reading);
}
