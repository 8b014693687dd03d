import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import { NOTE_MARKER, type ProjectFiles, type Step } from '../ecosystem.js';
import { programName } from '../paths.js';
import type { JavaBuild, Wrapper } from './builds.js';
import { OWN, TRUST_STORE, TRUST_STORE_PASSWORD } from './paths.js';
import { MAVEN_CENTRAL } from './registry.js';
import { launcherOf, rehearsalStep } from './rehearsal.js';

export const GRADLE_HOME = `${guestPaths.home}/.gradle`;

const INPUT =
  /\.(?:gradle|gradle\.kts|lockfile)$|(?:^|\/)(?:gradle\.properties$|gradlew$|version(?:\.txt|\.properties)?$|(?:gradle|buildSrc|build-logic)\/)/i;
const TASK = /^(?:[\w.:-]*:)?(?:test|check|build|assemble|jar|classes|\w+Test|compile\w+)$/;
const JDK_REQUEST = /(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*["']?(\d+)/;

const NETWORK_SCRIPT = `def proxy = System.getenv('https_proxy')
if (proxy) ['http', 'https'].each {
  System.setProperty(it + '.proxyHost', new URI(proxy).host)
  System.setProperty(it + '.proxyPort', String.valueOf(new URI(proxy).port))
}
if (new File('${TRUST_STORE}').exists()) {
  System.setProperty('javax.net.ssl.trustStore', '${TRUST_STORE}')
  System.setProperty('javax.net.ssl.trustStorePassword', '${TRUST_STORE_PASSWORD}')
}
`;

/** Gradle has no option that names passing tests, so the run that needs their names sets this variable. */
const NAMES_SCRIPT = `if (System.getenv('TWIN_TEST_NAMES')) projectsEvaluated {
  allprojects { tasks.withType(Test).configureEach { testLogging.events('passed', 'skipped', 'failed') } }
}
`;

/** A test task whose patterns leave the placeholder out would be skipped, and fetch nothing that it runs with. */
const REHEARSAL_SCRIPT = `projectsEvaluated {
  allprojects { tasks.withType(Test).configureEach { setIncludes([]); setExcludes([]) } }
}
`;
const REHEARSAL_SCRIPT_FILE = `${OWN}/rehearsal.gradle`;

export function gradleSettings(registry: string): Record<string, string> {
  return {
    [`${GRADLE_HOME}/gradle.properties`]: 'org.gradle.java.installations.fromEnv=GRADLE_TOOLCHAIN_JDK\n',
    [`${GRADLE_HOME}/init.d/twin.gradle`]:
      NETWORK_SCRIPT + NAMES_SCRIPT + (registry === MAVEN_CENTRAL ? '' : mirrorScript(registry)),
  };
}

function mirrorScript(registry: string): string {
  return `def redirect = { repositories ->
  repositories.withType(MavenArtifactRepository).all { repository ->
    if (repository.url.toString() != '${MAVEN_CENTRAL}') return
    repository.url = new URI('${registry.replace(/['\\]/g, '\\$&')}')
    repository.allowInsecureProtocol = true
  }
}
beforeSettings { redirect(it.pluginManagement.repositories); redirect(it.dependencyResolutionManagement.repositories) }
allprojects { redirect(buildscript.repositories); redirect(repositories) }
`;
}

export function gradleInputs(files: ProjectFiles): string[] {
  return files.paths.filter(
    (path) => INPUT.test(path) && (!/(?:^|\/)src\//.test(path) || /build(?:Src|-logic)\//.test(path)),
  );
}

export function gradleStep(build: JavaBuild, argv: string[], files: ProjectFiles, jvmOptions: string): Step {
  const words = /^gradlew?$/.test(programName(argv[0])) ? argv : [];
  const named = words.filter(
    (word, index) => TASK.test(word) && !/^(?:--tests|-x|-p)$/.test(words[index - 1] ?? ''),
  );
  const tasks = named.length > 0 ? named : ['test'];
  const launcher = launcherOf(build, 'gradle');
  const rehearsal = {
    title: `gradle ${tasks.join(' ')}`,
    inputs: gradleInputs(files),
    prepare: `export GRADLE_OPTS="$(${jvmOptions})"\n${build.wrapper ? provideWrapper(build.wrapper, launcher) : ''}`,
    command: `${launcher} --no-daemon --no-build-cache --continue --console=plain --init-script ${REHEARSAL_SCRIPT_FILE} ${shellCommand(tasks)}`,
    networkError: "Could not (GET|HEAD) '",
  };
  const step = rehearsalStep(build, rehearsal, files);
  return { ...step, files: { ...step.files, [REHEARSAL_SCRIPT_FILE]: REHEARSAL_SCRIPT } };
}

/** Puts the supplied Gradle where the wrapper looks for its download, if it is exact or the download fails. */
function provideWrapper({ url, version }: Wrapper, launcher: string): string {
  const archive = posix.basename(url ?? '');
  if (!url || !/^\w[\w.+-]*\.zip$/.test(archive)) return `${launcher} --version`;
  const hash = BigInt(`0x${createHash('md5').update(url).digest('hex')}`).toString(36);
  const folder = `${GRADLE_HOME}/wrapper/dists/${archive.slice(0, -'.zip'.length)}/${hash}`;
  const note = `${NOTE_MARKER}The Gradle wrapper downloaded ${version} itself, so the build ran on the exact version.`;
  return `supplied=$(dirname "$(dirname "$(readlink -f "$(command -v gradle)")")")
if ! echo "$supplied" | grep -qF ${shellWord(`/gradle-${version}/`)} && ${launcher} --version; then echo ${shellWord(note)}
else rm -rf ${folder}; mkdir -p ${folder}; ln -s "$supplied" ${folder}/gradle; touch ${folder}/${archive}.ok
fi`;
}

/** The major version of the JDK that the build compiles with, which need not be the one that runs Gradle. */
export async function toolchainJdk(files: ProjectFiles): Promise<string | undefined> {
  const scripts = gradleInputs(files).filter((path) => /\.gradle(?:\.kts)?$/.test(path));
  const texts = await Promise.all(scripts.map((path) => files.read(path)));
  return JDK_REQUEST.exec(texts.join('\n'))?.[1];
}
