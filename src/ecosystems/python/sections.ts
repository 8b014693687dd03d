import { admits, type Requirement, type Versions } from './requirement.js';

/** A list of requirements that is installed whole or not at all: an extra, a group or a file. */
export interface Section {
  /** For people, and the same in every tree. */
  id: string;
  /** Whether it is sure to be installed. */
  always: boolean;
  requirements: Requirement[];
}

const FOR_TESTS = /\b(?:tests?|testing|dev|develop|development)\b/;

/** The sections that count without and with a fix, which may rename one or move its packages to another. */
export function countedSections<S extends Section>(
  before: S[],
  after: S[],
  installed: Versions | undefined,
): { before: S[]; after: S[] } {
  const used = sectionsInUse(before, installed);
  const kept = after.filter(({ id, always }) => always || used.some((section) => section.id === id));
  const stillNamed = namesIn(kept);
  const sources = used.filter(({ id, always }) => !always || !after.some((section) => section.id === id));
  const moved = [...namesIn(sources)].filter((name) => !stillNamed.has(name));
  const heirs = sectionsInUse(after, installed).filter(({ requirements }) =>
    requirements.some(({ name }) => moved.includes(name)),
  );
  return { before: used, after: [...kept, ...heirs] };
}

/**
 * Which sections the reporter installed. No manager records that, so it is read off the packages: a section
 * counts when it names some that the sure sections do not, and all of those are there. With no packages to
 * go by, the sections for tests and development count.
 */
function sectionsInUse<S extends Section>(sections: S[], installed: Versions | undefined): S[] {
  const sure = sections.filter(({ always }) => always);
  const given = namesIn(sure);
  const others = sections.filter(({ always }) => !always);
  const chosen = installed
    ? withoutRivals(
        others.filter((section) => isInstalled(section, given, installed)),
        installed,
      )
    : others.filter(({ id }) => FOR_TESTS.test(id.replace(/ of .*/, '').replaceAll('_', ' ')));
  return [...sure, ...chosen];
}

function namesIn(sections: Section[]): Set<string> {
  return new Set(sections.flatMap(({ requirements }) => requirements.map(({ name }) => name)));
}

function isInstalled({ requirements }: Section, given: Set<string>, installed: Versions): boolean {
  const own = requirements.filter(({ name }) => !given.has(name));
  return (
    own.some(({ name }) => installed.has(name)) &&
    own.every(({ name, marker }) => marker || installed.has(name))
  );
}

/** Drops a section such as `requirements/oldest.txt` when another explains the installed versions better. */
function withoutRivals<S extends Section>(sections: S[], installed: Versions): S[] {
  const unmet = ({ requirements }: Section): Requirement[] =>
    requirements.filter((one) => !one.marker && !admits(one, installed.get(one.name)));
  const explained = namesIn(sections.filter((section) => unmet(section).length === 0));
  return sections.filter((section) => !unmet(section).some(({ name }) => explained.has(name)));
}
