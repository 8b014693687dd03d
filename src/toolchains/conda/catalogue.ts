import { join } from 'node:path';
import type { GuestSystem } from '../../backends/backend.js';
import { foldersIn, type HostInstall, homeOfProgram, realPathOf } from './host-copy.js';

/** What twin knows about one toolchain. */
export interface CatalogueEntry {
  /** Its name on conda-forge. */
  package: string;
  /** Further specs to install with a release. */
  companions?(release: string, arch: GuestSystem['arch']): string[];
  /** Whether it needs the packages that it depends on. */
  dependencies: boolean;
  needsCompiler?: boolean;
  /** Its own folder within a conda prefix, where that is not the prefix itself. */
  home?: string;
  env?(home: string): Record<string, string>;
  /** Variables that only conda-forge's build needs. */
  condaEnv?: Record<string, string>;
  versionCommand: string;
  host?: HostInstall;
  /** The release line on the host's `PATH`, where the host's own copy cannot serve. */
  hostLine?(): string | undefined;
}

const python: CatalogueEntry = {
  package: 'python',
  companions: () => ['pip'],
  dependencies: true,
  versionCommand: 'python --version 2>&1',
  hostLine: () => /python(3\.\d+)$/.exec(realPathOf('python3') ?? '')?.[1],
};

const go: CatalogueEntry = {
  package: 'go',
  // The other build turns cgo off, which no official release does.
  companions: () => ['_go_select=*=cgo'],
  dependencies: false,
  needsCompiler: true,
  condaEnv: { CC: 'gcc', CXX: 'g++' },
  // Up to 1.20, a first release has no patch number.
  versionCommand: String.raw`GOTOOLCHAIN=local go version | sed -E 's/(go1\.[0-9]+) /\1.0 /'`,
  host: {
    folders: () => [homeOfProgram('go'), ...foldersIn('~/sdk')],
    versionFile: 'VERSION',
    versionPattern: /^go(\S+)/,
    needs: ['bin/go', 'src/runtime'],
    belongs: (path) =>
      /^(?:VERSION|go\.env|bin(?:\/go(?:fmt)?)?|pkg|(?:src|lib|misc|pkg\/(?:tool|include|linux_\w+))(?:\/.*)?)$/.test(
        path,
      ) && !path.endsWith('/testdata'),
  },
};

const rustc: CatalogueEntry = {
  package: 'rust',
  companions: (release, arch) => [
    `rust-std-${arch === 'arm64' ? 'aarch64' : 'x86_64'}-unknown-linux-gnu==${release}`,
  ],
  dependencies: false,
  needsCompiler: true,
  versionCommand: 'rustc --version',
  host: {
    folders: () => foldersIn(join(process.env.RUSTUP_HOME ?? '~/.rustup', 'toolchains')),
    versionFile: 'lib/rustlib/multirust-channel-manifest.toml',
    versionPattern: /\[pkg\.rustc\]\nversion = "(\S+)/,
    needs: ['bin/rustc', 'bin/cargo'],
    belongs: (path) => /^(?:bin|lib|libexec)(?:\/|$)/.test(path) && path !== 'lib/rustlib/src',
  },
};

const java: CatalogueEntry = {
  package: 'openjdk',
  dependencies: true,
  env: (home) => ({ JAVA_HOME: home }),
  home: 'lib/jvm',
  // Capsules and conda-forge write 1.8.0_412 as 8.0.412, and 21 as 21.0.0.
  versionCommand: String.raw`java -version 2>&1 | sed -E 's/"1\.([0-9])\.0_/"\1.0./; s/"([0-9]+)(["-])/"\1.0.0\2/'`,
  host: {
    folders: () => [
      process.env.JAVA_HOME,
      homeOfProgram('java'),
      ...foldersIn('/usr/lib/jvm'),
      ...foldersIn('~/.sdkman/candidates/java'),
    ],
    versionFile: 'release',
    versionPattern: /^JAVA_VERSION="([^"]+)"/m,
    needs: ['bin/javac', 'lib/modules'],
    belongs: (path) =>
      /^(?:release|bin|conf|lib|include|jmods)(?:\/|$)/.test(path) &&
      !/^(?:conf\/(?:management\/jmxremote\.\w+|net\.properties)|lib\/(?:src\.zip|security\/jssecacerts))$/.test(
        path,
      ),
  },
};

/** A second JDK, for a Gradle build that compiles with another one than it runs on. */
const gradleJdk: CatalogueEntry = {
  ...java,
  env: (home) => ({ GRADLE_TOOLCHAIN_JDK: home }),
  versionCommand: `"$GRADLE_TOOLCHAIN_JDK"/bin/${java.versionCommand}`,
};

const maven: CatalogueEntry = { package: 'maven', dependencies: false, versionCommand: 'mvn --version' };

const gradle: CatalogueEntry = {
  package: 'gradle',
  dependencies: false,
  versionCommand: String.raw`gradle --version | sed -E 's/^(Gradle [0-9]+\.[0-9]+)$/\1.0/'`,
};

export const catalogue = new Map(
  Object.entries({ python, go, rustc, java, maven, gradle, 'gradle-jdk': gradleJdk }),
);
