/** Versions by package name. An alias counts under the name of the package that it stands for. */
export type Versions = Map<string, string[]>;

export interface Lockfile {
  versions: Versions;
  /** Whether it holds a resolution for this dependency of the workspace in `folder`, which is `.` for the root. */
  covers(folder: string, name: string, spec: string): boolean;
  /** A range of the package manager's versions that write this format. */
  writtenBy: string | null;
}

export function collectVersions(
  packages: Iterable<{ name: string; version: string | null | undefined }>,
): Versions {
  const versions: Versions = new Map();
  for (const { name, version } of packages) {
    const known = versions.get(name) ?? [];
    if (version && /^\d+\.\d+\.\d+/.test(version) && !known.includes(version))
      versions.set(name, [...known, version]);
  }
  return versions;
}
