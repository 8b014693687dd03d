import { localeNames } from '../capsule/variables.js';
import { type Factor, singleValue } from './factor.js';
import type { Host } from './host.js';

const missingLocales = singleValue('missingLocales', {
  category: 'locale',
  key: 'missing locales',
  read: ({ locale }) => locale.missing ?? [],
  show: (names) => names.join() || null,
  word: (names) => (names.length > 0 ? `the OS locale ${names.join(', ')} missing` : 'no missing locales'),
});

/** Variables choose a locale. One that they name but the system lacks is a cause in its own right. */
export const locale: Factor = {
  read: missingLocales.read,
  differences: missingLocales.differences,
  async probe(host) {
    const missing = host.platform === 'linux' ? await findMissingLocales(host) : [];
    return { locale: { locale: findLocale(host), ...(missing.length > 0 && { missing }) } };
  },
  apply({ env, missingLocales: missing = [] }, setup) {
    setup.locales = localeNames(env).filter((name) => !missing.includes(name));
  },
  usual: () => ({ missingLocales: [] }),
  others: ({ env }) => [{ env: { ...env, LANG: 'en_US.UTF-8' } }],
  facts: (capsule) => ({ locale: { locale: capsule.locale.locale } }),
};

function findLocale({ env, platform }: Host): string {
  const chosen = platform === 'win32' ? undefined : env.LC_ALL || env.LC_MESSAGES || env.LANG;
  if (!chosen && platform !== 'linux') return new Intl.DateTimeFormat().resolvedOptions().locale;
  return /^[a-z]{2,3}(_[A-Z]{2})?\b/.exec(chosen ?? '')?.[0].replace('_', '-') ?? 'en-US';
}

async function findMissingLocales({ env, ask }: Host): Promise<string[]> {
  const names = localeNames(env);
  const answers = await Promise.all(
    names.map((name) => ask(['/usr/bin/locale', 'charmap'], { LC_ALL: name, LOCPATH: env.LOCPATH })),
  );
  return names.filter((_, at) => answers[at]?.includes('Cannot set LC_CTYPE'));
}
