import { locale } from '../../src/factors/locale.js';
import { timeZone } from '../../src/factors/time-zone.js';

/** What capture records of the zone and the language, on a system that is not Linux. */
export async function describeLocale(env, platform) {
  const found = await Promise.all([timeZone, locale].map((factor) => factor.probe({ env, platform })));
  return Object.assign({}, ...found.map((recorded) => recorded.locale));
}
