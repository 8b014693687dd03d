import type { Reading } from '../../failure/index.js';
import { type Evidence, failureOf, keyOfRun, run, seriesOf } from '../../verdict/evidence.js';
import { type Baseline, baselineOf, type Search, triggerIn } from '../baseline/baseline.js';
import { pursueFailure } from '../baseline/find.js';
import type { Lab } from '../lab.js';
import type { FixScenarios, Held } from './fix-scenarios.js';

export const BASELINE_SEARCH: Search = { label: 'baseline', count: 1, recalls: true };

/** What a baseline tells the judge. */
export function evidenceFrom(
  baseline: Baseline,
  recorded: Reading,
): Pick<Evidence, 'recorded' | 'trigger' | 'runs'> {
  const { scenario, attempts, cached, failure, wasPursued } = baseline;
  const trigger = triggerIn(scenario) ?? (wasPursued ? null : undefined);
  return {
    recorded: failure ?? recorded,
    ...(trigger !== undefined && { trigger }),
    runs: { [keyOfRun(run('unfixed'))]: { attempts, cached } },
  };
}

export function heldIn({ scenario: { conditions } }: Baseline): Held {
  return { seeds: conditions.seeds, load: conditions.load };
}

/** Looks for a trigger. With one, every experiment is made again under it, and the fix's runs so far count as fresh. */
export async function makeSteady(
  lab: Lab,
  scenarios: FixScenarios,
  evidence: Evidence,
): Promise<Partial<Evidence>> {
  const { attempts } = seriesOf(evidence, run('unfixed'));
  const begun = baselineOf(scenarios.baseline, evidence.recorded, attempts);
  const found = await pursueFailure(lab, begun, BASELINE_SEARCH);
  const { recorded, trigger = null, runs } = evidenceFrom(found, failureOf(evidence));
  if (!trigger) return { recorded, trigger, runs: { ...evidence.runs, ...runs } };
  scenarios.held = heldIn(found);
  const withFix = evidence.runs[keyOfRun(run('fixed'))];
  const fresh = withFix && { [keyOfRun(run('fixed', { conditions: 'fresh' }))]: withFix };
  return { recorded, trigger, runs: { ...runs, ...fresh } };
}
