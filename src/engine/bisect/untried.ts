import type { Capsule } from '../../capsule/schema.js';
import { compareCapsules } from '../../factors/compare.js';
import type { Untried } from './report.js';

const MACHINES_OWN_SYSTEM = /^(?:platform|arch|release|(?:distro|libc)(?:Version)?)$/;

/** What differs, or may, and no trial can take from either side. */
export function untriedBetween(
  good: Capsule | undefined,
  failing: Capsule,
  supplied: string[],
  installable: string[],
): Untried[] {
  const isHidden = (capsule: Capsule | undefined, name: string): boolean =>
    capsule?.env[name]?.state === 'set' && capsule.env[name].value === undefined;
  const lacksValue = (name: string): boolean =>
    name !== 'PATH' && (isHidden(good, name) || (isHidden(failing, name) && !supplied.includes(name)));
  const byName = 'the capsule has no value: use --include-env when capturing, or --env';
  if (!good) {
    const names = Object.keys(failing.env).filter(lacksValue);
    return names.map((key) => ({ category: 'env', key, good: null, bad: '(set)', why: byName }));
  }
  const whyOf = (category: string, key: string): string | null => {
    if (category === 'env') return lacksValue(key) ? byName : null;
    if (category === 'system')
      return MACHINES_OWN_SYSTEM.test(key) ? 'every machine has the same system' : null;
    if (category === 'source' && key === 'untracked') return 'only their names were recorded';
    if (category === 'source')
      return key === 'command' || key === 'cwd' ? "every trial runs the failing capsule's command" : null;
    return ['runtime', 'tool'].includes(category) && !installable.includes(key)
      ? 'twin cannot install another version'
      : null;
  };
  return compareCapsules(good, failing).flatMap(({ category, key, a, b }) => {
    const why = whyOf(category, key);
    return why ? [{ category, key, good: a, bad: b, why }] : [];
  });
}
