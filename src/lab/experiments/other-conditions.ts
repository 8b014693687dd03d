import { harmlessVariables } from '../../ecosystems/variables.js';
import type { Elsewhere, Start } from '../../verdict/evidence.js';
import type { Conditions } from '../attempts/conditions.js';

const ZONES = { defaults: 'UTC', 'far-east': 'Pacific/Kiritimati', 'far-west': 'Pacific/Pago_Pago' };
const UTC = /^:?(?:Etc\/)?(?:UTC0?|UCT|GMT[+-]?0?|Universal|Zulu)$/;
const LOCALE_VARIABLE = /^(?:LANG(?:UAGE)?|LC_\w+)$/;
const USUAL_LOCALE = /^(?:C|POSIX|en(?:_US)?)(?:[.:].*)?$/;

/** What the reporter has that a project would not expect. `supplied` are the caller's own variables. */
export function unusualIn(
  conditions: Conditions,
  supplied: string[],
): Pick<Start, 'unusual' | 'hasUnusualZone'> {
  const zone = conditions.env.TZ || conditions.timeZone || 'UTC';
  const hasUnusualZone = !UTC.test(zone);
  const variables = Object.entries(conditions.env).filter(
    ([name, value]) => value !== '' && isUnusual(name, value, supplied),
  );
  return { hasUnusualZone, unusual: [...(hasUnusualZone ? [zone] : []), ...variables.map(([name]) => name)] };
}

export function conditionsElsewhere(
  conditions: Conditions,
  place: Elsewhere,
  supplied: string[],
): Conditions {
  const env = Object.fromEntries(
    Object.entries(conditions.env).filter(([name, value]) => !isUnusual(name, value, supplied)),
  );
  const timeZone = ZONES[place];
  const lostLocale = conditions.env.LANG !== undefined && env.LANG === undefined;
  return {
    ...conditions,
    timeZone,
    env: { ...env, ...(env.TZ !== undefined && { TZ: timeZone }), ...(lostLocale && { LANG: 'C.UTF-8' }) },
  };
}

/** What the caller supplied may be all that lets the command start. */
function isUnusual(name: string, value: string, supplied: string[]): boolean {
  if (LOCALE_VARIABLE.test(name)) return !USUAL_LOCALE.test(value);
  return name !== 'TZ' && !harmlessVariables.includes(name) && !supplied.includes(name);
}
