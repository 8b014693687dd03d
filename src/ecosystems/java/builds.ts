import { posix } from 'node:path';
import { type CommandLine, callOf, findUsage, type Usage } from '../builds/usage.js';
import type { ProjectFiles } from '../ecosystem.js';
import { ancestorsOf } from '../paths.js';

/** One Maven or Gradle project that the command builds. */
export interface JavaBuild {
  tool: 'maven' | 'gradle';
  folder: string;
  wrapper: Wrapper | null;
}

export interface Wrapper {
  /** The script, from the repository root. */
  path: string;
  url: string | null;
  version: string | null;
}

export const buildTools = {
  maven: { program: 'mvn', manifests: ['pom.xml'], settings: '.mvn/wrapper/maven-wrapper.properties' },
  gradle: {
    program: 'gradle',
    manifests: ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'],
    settings: 'gradle/wrapper/gradle-wrapper.properties',
  },
};

/** Null unless the command runs Java: unlike a Go module or a crate, no other language's tools build a JVM project. */
export async function findJavaBuilds(command: CommandLine, files: ProjectFiles): Promise<JavaBuild[] | null> {
  const builds = [
    ...(await buildsOf('maven', command, files)),
    ...(await buildsOf('gradle', command, files)),
  ];
  if (builds.length > 0) return builds;
  const jdk = {
    call: callOf(String.raw`javac?|jshell|\$[({]?JAVAC?[)}]?`, String.raw`"?(?:\s|$)`),
    manifests: [],
    mustBeReached: true,
  };
  return (await findUsage(command, files, jdk)).called ? [] : null;
}

async function buildsOf(
  tool: JavaBuild['tool'],
  command: CommandLine,
  files: ProjectFiles,
): Promise<JavaBuild[]> {
  const { program, manifests } = buildTools[tool];
  // A React Native app's `npm test` must not wait for the Android build of another script.
  const usageOf = (name: string): Promise<Usage> =>
    findUsage(command, files, { call: callOf(name), manifests, mustBeReached: true });
  const wrapped = await usageOf(`${program}w`);
  const usage = wrapped.called ? wrapped : await usageOf(program);
  if (!usage.called) return [];
  const folders = usage.folders.length > 0 ? usage.folders : [command.cwd || '.'];
  return Promise.all(
    folders.map(async (folder) => ({
      tool,
      folder,
      wrapper: wrapped.called ? await readWrapper(tool, folder, files) : null,
    })),
  );
}

export async function readWrapper(
  tool: JavaBuild['tool'],
  folder: string,
  files: ProjectFiles,
): Promise<Wrapper | null> {
  const { program, settings } = buildTools[tool];
  const home = ancestorsOf(folder).find((parent) => files.has(posix.join(parent, `${program}w`)));
  if (home === undefined) return null;
  const text = (await files.read(posix.join(home, settings))) ?? '';
  const url = /^[ \t]*distributionUrl[ \t]*[=:][ \t]*(\S+)/m.exec(text)?.[1]?.replace(/\\(.)/g, '$1') ?? null;
  const version = /(?:maven|gradle)-(\d[\w.-]{0,40}?)-(?:bin|all)\.[\w.]+$/.exec(url ?? '')?.[1];
  return { path: posix.join(home, `${program}w`), url, version: version ? releaseOf(version) : null };
}

/** Three numbers, as toolchains are named: `1.8.0_412` is 8.0.412, `21-internal` 21.0.0 and Gradle's `8.5` 8.5.0. */
export function releaseOf(reported: string): string {
  const numbers = /^\d+(?:\.\d+){0,2}/.exec(reported.replace(/^1\.([5-8])\.0(?:_|$)/, '$1.0.'))?.[0];
  return numbers ? [...numbers.split('.'), '0', '0'].slice(0, 3).join('.') : reported;
}

/** The major version of the JDK that the project names, in a version file or its build. */
export async function declaredJava(folder: string, files: ProjectFiles): Promise<string | null> {
  const signs: [file: string, pattern: RegExp, least: number][] = [
    ['.java-version', /(?:1\.)?(\d+)/, 0],
    ['.sdkmanrc', /^java=(\d+)/m, 0],
    ['.tool-versions', /^java +\D{0,30}(\d+)/m, 0],
    // A build that names only its target runs on later JDKs, and its plugins may need one.
    ['pom.xml', /<(?:maven\.compiler\.)?(?:release|target|java\.version)>(?:1\.)?(\d+)</, 17],
  ];
  for (const parent of ancestorsOf(folder)) {
    for (const [name, pattern, least] of signs) {
      const major = Number(pattern.exec((await files.read(posix.join(parent, name))) ?? '')?.[1]);
      if (major) return String(Math.max(major, least));
    }
  }
  return null;
}
