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

/**
 * Which sections the reporter installed. No manager records that, so it is read off the packages: a section
 * counts when it names some that the sure sections do not, and all of those are there. With no packages to
 * go by, the sections for tests and development count.
 */
export function sectionsInUse(sections: Section[], installed: Versions | undefined): Set<string> {
  const sure = sections.filter(({ always }) => always);
  const given = new Set(sure.flatMap(({ requirements }) => requirements.map(({ name }) => name)));
  const others = sections.filter(({ always }) => !always);
  const chosen = installed
    ? withoutRivals(
        others.filter((section) => isInstalled(section, given, installed)),
        installed,
      )
    : others.filter(({ id }) => FOR_TESTS.test(id.replace(/ of .*/, '').replaceAll('_', ' ')));
  return new Set([...sure, ...chosen].map(({ id }) => id));
}

function isInstalled({ requirements }: Section, given: Set<string>, installed: Versions): boolean {
  const own = requirements.filter(({ name }) => !given.has(name));
  return (
    own.some(({ name }) => installed.has(name)) &&
    own.every(({ name, marker }) => marker || installed.has(name))
  );
}

/** Drops a section such as `requirements/oldest.txt` when another explains the installed versions better. */
function withoutRivals(sections: Section[], installed: Versions): Section[] {
  const unmet = ({ requirements }: Section): Requirement[] =>
    requirements.filter((one) => !one.marker && !admits(one, installed.get(one.name)));
  const explained = new Set(
    sections.flatMap((section) =>
      unmet(section).length > 0 ? [] : section.requirements.map(({ name }) => name),
    ),
  );
  return sections.filter((section) => !unmet(section).some(({ name }) => explained.has(name)));
}
