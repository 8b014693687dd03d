import { join } from 'node:path';
import semver from 'semver';
import { listFolder } from '../../support/json-file.js';
import { fetchFile, saveArchive } from '../../toolchains/archive.js';
import type { Distribution, MakersBuild } from '../../toolchains/distribution.js';
import { foldersIn, homeOfProgram, versionFile } from '../../toolchains/host-copy.js';
import { providerFor } from '../../toolchains/provider.js';
import type { ToolchainProvider } from '../../toolchains/toolchain.js';

const MAVEN_RELEASES = 'org/apache/maven/apache-maven/';

const java: Distribution = {
  // Capsules and conda-forge write 1.8.0_412 as 8.0.412, and 21 as 21.0.0.
  versionCommand: String.raw`java -version 2>&1 | sed -E 's/"1\.([0-9])\.0_/"\1.0./; s/"([0-9]+)(["-])/"\1.0.0\2/'`,
  env: (home) => ({ JAVA_HOME: home }),
  host: {
    folders: () => [
      process.env.JAVA_HOME,
      homeOfProgram('java'),
      ...foldersIn('/usr/lib/jvm'),
      ...foldersIn('~/.sdkman/candidates/java'),
    ],
    releasesIn: versionFile('release', /^JAVA_VERSION="([^"]+)"/m, ['bin/javac', 'lib/modules']),
    belongs: (path) =>
      /^(?:release|bin|conf|lib|include|jmods)(?:\/|$)/.test(path) &&
      !/^(?:conf\/(?:management\/jmxremote\.\w+|net\.properties)|lib\/(?:src\.zip|security\/jssecacerts))$/.test(
        path,
      ),
  },
  conda: { package: 'openjdk', dependencies: true, home: 'lib/jvm' },
};

/** A second JDK, for a Gradle build that compiles with another one than it runs on. */
const gradleJdk: Distribution = {
  ...java,
  env: (home) => ({ GRADLE_TOOLCHAIN_JDK: home }),
  versionCommand: `"$GRADLE_TOOLCHAIN_JDK"/bin/${java.versionCommand}`,
};

const mavenBuilds: MakersBuild = {
  title: 'your Maven registry',
  scope: ({ registries }) => registries.maven,
  async versions(context) {
    const list = await fetchFile(`${context.registries.maven}${MAVEN_RELEASES}maven-metadata.xml`, context);
    return semver.sort(
      [...list.toString().matchAll(/<version>(\d+\.\d+\.\d+)</g)].map(([, version = '']) => version),
    );
  },
  async download(version, folder, context) {
    const url = `${context.registries.maven}${MAVEN_RELEASES}${version}/apache-maven-${version}-bin.tar.gz`;
    const hex = (await fetchFile(`${url}.sha1`, context)).toString();
    await saveArchive(url, { algorithm: 'sha1', hex }, folder, context);
  },
  unpack: (archives, home) => `tar -xzof ${archives}/*.tar.gz -C ${home} --strip-components=1`,
};

const maven: Distribution = {
  versionCommand: 'mvn --version',
  conda: { package: 'maven', dependencies: false },
  maker: mavenBuilds,
};

const gradle: Distribution = {
  versionCommand: String.raw`gradle --version | sed -E 's/^(Gradle [0-9]+\.[0-9]+)$/\1.0/'`,
  host: {
    folders: () => [
      homeOfProgram('gradle'),
      ...foldersIn('~/.sdkman/candidates/gradle'),
      ...foldersIn('~/.gradle/wrapper/dists').flatMap(foldersIn).flatMap(foldersIn),
    ],
    releasesIn: (folder) =>
      listFolder(join(folder, 'lib')).flatMap((name) => {
        const version = semver.coerce(/^gradle-launcher-([\d.]+)\.jar$/.exec(name)?.[1])?.version;
        return version ? { version, file: `lib/${name}` } : [];
      }),
    belongs: (path) => /^(?:bin|lib)(?:\/|$)/.test(path),
  },
  conda: { package: 'gradle', dependencies: false },
};

export const providers: ToolchainProvider[] = Object.entries({
  java,
  maven,
  gradle,
  'gradle-jdk': gradleJdk,
}).map((entry) => providerFor(...entry));
