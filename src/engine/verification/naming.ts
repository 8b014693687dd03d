import { namingRun, type Reading } from '../../failure/index.js';
import type { Scenario } from '../../lab/attempts/scenario.js';

/** The same run with the runner asked to print each test's name, or null where twin knows no way. */
export function namingScenario(scenario: Scenario, reading: Reading): Scenario | null {
  const { environment, conditions } = scenario;
  const naming = namingRun(reading, {
    argv: conditions.argv,
    env: { ...environment.env, ...conditions.env },
  });
  return naming && { ...scenario, conditions: { ...conditions, ...naming } };
}
