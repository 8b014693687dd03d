// What a machine may hold of a private project and still reach public addresses. Every other file is source,
// whichever setting names it: a capsule's diff can add the setting.

/** Each matches the end of a path, from the start of a name. */
const INSTALL_FILES: Record<string, RegExp[]> = {
  node: [
    /package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?/,
    /\.npmrc|\.yarnrc(?:\.yml)?|bunfig\.toml|pnpm-workspace\.yaml|\.?pnpmfile\.[cm]?js/,
    /\.yarn\/(?:releases|plugins\/@yarnpkg)\/[^/]+\.[cm]?js/,
  ],
  python: [
    /pyproject\.toml|setup\.(?:py|cfg)|(?:uv|poetry)\.lock|environment\.ya?ml/,
    /[\w.-]{0,99}(?:[Rr]equirements|constraints|reqs)[\w.-]{0,99}\.(?:txt|in|pip|lock)/,
    /(?:[Rr]equirements|constraints|reqs)\/(?:[\w.-]+\/)?[\w.-]+\.(?:txt|in|pip|lock)/,
  ],
  go: [/go\.(?:mod|sum|work|work\.sum)/],
  rust: [/Cargo\.(?:toml|lock)|\.cargo\/config(?:\.toml)?/],
  maven: [
    /[\w.-]{0,99}pom(?:[._-][\w.-]{1,99})?\.xml|mvnw/,
    /\.mvn\/(?:[^/]+\.(?:config|xml)|wrapper\/(?:maven-wrapper\.(?:jar|properties)|MavenWrapperDownloader\.java))/,
  ],
  gradle: [
    /[^/]+\.(?:gradle|gradle\.kts|lockfile)|gradle\.properties|gradlew|VERSION|version\.(?:txt|properties)/,
    /gradle\/(?:[^/]+\.versions\.toml|verification-(?:metadata\.xml|keyring\.\w+)|gradle-daemon-jvm\.properties)/,
    /gradle\/wrapper\/gradle-wrapper\.(?:jar|properties)/,
  ],
};

const patterns = Object.values(INSTALL_FILES).flatMap((each) => each.map(({ source }) => source));
const INSTALL_FILE = new RegExp(`(?:^|/)(?:${patterns.join('|')})$`);

/** Whether the path is that of a manifest, a lockfile, or a package manager's settings or own program. */
export function isInstallFile(path: string): boolean {
  return INSTALL_FILE.test(path);
}
