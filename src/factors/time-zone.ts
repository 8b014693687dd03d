import { readlink } from 'node:fs/promises';
import { timeZoneOf } from '../capsule/time-zone.js';
import { withEntry } from '../support/collections.js';
import { shellWord } from '../support/shell.js';
import { canonicalZone, isZoneName, ZONE_FOLDER } from '../support/zone-names.js';
import type { Factor } from './factor.js';
import type { Host } from './host.js';

/** `TZ` and the system's zone are one factor, since either hides the other. */
export const timeZone: Factor = {
  probe: async ({ env }) => ({ locale: { timeZone: await findTimeZone(env) } }),
  read: ({ locale }) => ({ timeZone: locale.timeZone ?? 'UTC' }),
  usual: ({ env }) => ({ timeZone: 'UTC', env: env.TZ === undefined ? env : { ...env, TZ: 'UTC' } }),
  // Authors who never see the failure may all live far from UTC.
  others: ({ env }) =>
    ['America/Los_Angeles', 'Asia/Tokyo'].map((zone) => ({
      timeZone: zone,
      env: env.TZ === undefined ? env : { ...env, TZ: zone },
    })),
  facts: (capsule) => ({ timezone: { timeZone: timeZoneOf(capsule) } }),

  apply({ env: { TZ }, timeZone: system = 'UTC' }, setup) {
    // A POSIX rule in `TZ` needs no file, and leaves the system's zone unknown.
    const isRule = TZ !== undefined && /\d/.test(TZ) && !/^:?[A-Z]\w+\//.test(TZ);
    setup.fork.timeZone = isRule && !isZoneName(system) ? 'UTC' : system;
    const name = TZ?.replace(/^:/, '') ?? system;
    if (isRule || name === 'UTC' || !isZoneName(name)) return;
    const present = TZ === undefined ? name : canonicalZone(name);
    if (present !== name)
      setup.enter.push(`[ -e ${ZONE_FOLDER}/${name} ] || export TZ=${shellWord(present)}`);
    setup.checks.push({
      key: TZ === undefined ? 'timeZone' : 'TZ',
      test: TZ === undefined ? '[ -e /etc/localtime ]' : `[ -e "${ZONE_FOLDER}/\${TZ#:}" ]`,
      note: `The machine has no data for the zone ${name}, so programs that bring none of their own run in UTC.`,
    });
  },

  differences(good, bad) {
    const isVariable = good.env.TZ !== undefined || bad.env.TZ !== undefined;
    const [one, other] = [good, bad].map(({ env, timeZone = 'UTC' }) => (isVariable ? env.TZ : timeZone));
    if (one && other ? canonicalZone(one) === canonicalZone(other) : one === other) return [];
    const word = (zone: string | undefined): string => {
      if (!isVariable) return `the time zone ${zone}`;
      return zone === undefined ? 'TZ unset' : `TZ=${zone}`;
    };
    return [
      {
        ...(isVariable ? { category: 'env', key: 'TZ' } : { category: 'timezone', key: 'timeZone' }),
        good: one ?? null,
        bad: other ?? null,
        words: { good: word(one), bad: word(other) },
        undo: ({ env }) => ({ timeZone: good.timeZone, env: withEntry(env, 'TZ', good.env.TZ) }),
      },
    ];
  },
};

// Intl is asked last, since its first use is slow and it gives zones their old names.
async function findTimeZone({ TZ = '' }: Host['env']): Promise<string | null> {
  const chosen = TZ.replace(/^:/, '') || '/etc/localtime';
  if (!chosen.startsWith('/')) return chosen;
  const file = await readlink(chosen).catch(() => chosen);
  const zone =
    /zoneinfo(?:\.default)?\/(?:posix\/)?(.+)/.exec(file)?.[1] ??
    new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return zone && zone !== 'Etc/Unknown' ? zone.replace('Etc/UTC', 'UTC') : null;
}
