import { satisfies, valid } from '@renovatebot/pep440';

/** A dependency as PEP 508 writes it, whichever file it came from. */
export interface Requirement {
  /** Normalised. Empty for a folder or archive that is given by its path alone. */
  name: string;
  extras: string[];
  /** Only Poetry's may hold `||`, which no installer takes: see `withOneAlternative`. */
  specifier: string;
  url?: string;
  /** A folder or archive of the repository, from its root. */
  path?: string;
  marker?: string;
  hashes?: string[];
}

/** Version by normalised name. */
export type Versions = Map<string, string>;

const NAME = /^[a-z\d][\w.-]*$/i;
const HEAD = /^([a-z\d][\w.-]*)\s*(?:\[([\w.,\s-]*)\])?(.*)$/i;
/** Loose, so that a fix's malformed range reaches the resolver and fails there, as it would for its users. */
const SPECIFIER = /^(?:[<>~=!^][\w.*+!<>~=^-]*(?:,|$))*$/;

export function normaliseName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

export function parseRequirement(text: string): Requirement | null {
  const [, name, extras = '', tail = ''] = HEAD.exec(text.replace(/\s+/g, ' ').trim()) ?? [];
  if (!name) return null;
  const isUrl = tail.trimStart().startsWith('@');
  // A semicolon may be part of a URL, so there it starts a marker only beside a space.
  const cut = tail.search(isUrl ? / ;|; |;$/ : /;/);
  const wanted = (cut < 0 ? tail : tail.slice(0, cut)).replace(isUrl ? /\s/g : /[\s()]/g, '');
  const marker = cut < 0 ? '' : tail.slice(tail.indexOf(';', cut) + 1).trim();
  if (!(isUrl ? /^@[^;]/ : SPECIFIER).test(wanted)) return null;
  return {
    name: normaliseName(name),
    extras: parseExtras(extras),
    specifier: isUrl ? '' : wanted.split(',').filter(Boolean).sort().join(','),
    ...(isUrl && { url: wanted.slice(1) }),
    ...(marker && { marker }),
  };
}

export function parseRequirements(texts: string[]): Requirement[] {
  return texts.flatMap((text) => parseRequirement(text) ?? []);
}

export function parseExtras(text: string): string[] {
  return (text.match(/[\w.-]+/g) ?? []).map(normaliseName).sort();
}

export function formatRequirement({ name, extras, specifier, url, marker }: Requirement): string {
  const wanted = url ? ` @ ${url}` : specifier;
  return `${name}${extras.length > 0 ? `[${extras}]` : ''}${wanted}${marker ? ` ; ${marker}` : ''}`;
}

export function anyVersionOf(name: string): Requirement {
  return { name, extras: [], specifier: '' };
}

export function exactly(name: string, version: string): Requirement {
  return { name, extras: [], specifier: `==${version}` };
}

/** Whether an installed version meets the specifier. Markers are not looked at. */
export function admits({ specifier }: Requirement, version: string | undefined): boolean {
  if (version === undefined) return false;
  return specifier
    .split('||')
    .some((range) => range === '' || satisfies(version, range, { prereleases: true }));
}

/** Keeps the alternative that admits the earliest of these versions, or else the last one. */
export function withOneAlternative(requirement: Requirement, versions: (string | undefined)[]): Requirement {
  const alternatives = requirement.specifier.split('||').map((specifier) => ({ ...requirement, specifier }));
  const [fitting] = versions.flatMap((version) => alternatives.filter((one) => admits(one, version)));
  return fitting ?? alternatives.at(-1) ?? requirement;
}

/** Whether a capsule's entry could be a release on an index, and so is safe to hand to an installer. */
export function isRelease(name: string, version: string): boolean {
  return NAME.test(name) && /^[\w.+!-]{1,100}$/.test(version) && valid(version) !== null;
}

export function joinMarkers(operator: 'and' | 'or', markers: (string | undefined)[]): string | undefined {
  const present = markers.filter(Boolean);
  return present.length > 1 ? present.map((marker) => `(${marker})`).join(` ${operator} `) : present[0];
}

export function withMarker(requirement: Requirement, marker: string | undefined): Requirement {
  return marker ? { ...requirement, marker: joinMarkers('and', [requirement.marker, marker]) } : requirement;
}
