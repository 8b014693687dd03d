import { namingRun, type Reading } from '../../failure/index.js';
import type { Setting } from '../../lab/attempts/setting.js';

/** The same run with the runner asked to print each test's name, or null where twin knows no way. */
export function namingSetting(setting: Setting, reading: Reading): Setting | null {
  const { environment, conditions } = setting;
  const naming = namingRun(reading, {
    argv: conditions.argv,
    env: { ...environment.env, ...conditions.env },
  });
  return naming && { ...setting, conditions: { ...conditions, ...naming } };
}
