import { posix } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import { filesNamed } from '../builds/usage.js';
import type { ProjectFiles, Step } from '../ecosystem.js';
import { ancestorsOf, programName } from '../paths.js';
import type { JavaBuild, Wrapper } from './builds.js';
import { OWN } from './paths.js';
import { launcherOf, PLACEHOLDER_TEST, QUICK_START, rehearsalStep } from './rehearsal.js';

const SELECTION = /^(?:-P|--activate-profiles|-pl|--projects)$/;
/** Checks that the placeholders would fail before the later plugins are fetched. */
const SKIPPED_CHECKS = ['checkstyle.skip', 'rat.skip', 'license.skip', 'spotless.check.skip', 'fmt.skip'];

export const MAVEN_REPOSITORY = `${guestPaths.home}/.m2/repository`;
/**
 * Leaves only links to the installed modules in the local repository. That folder is carried from the baseline
 * to each fix as a download cache, and would bring the unfixed modules along.
 */
const MOVE_INSTALLED = `cd ${MAVEN_REPOSITORY}
grep -rl --include=_remote.repositories '>=$' . | while read -r record; do
  folder=\${record%/*}; mkdir -p "${OWN}/modules/\${folder%/*}"
  mv "$folder" "${OWN}/modules/$folder"; ln -s "${OWN}/modules/$folder" "$folder"
done`;

/** Maven's launcher and its wrapper both read this file as they start. */
export function mavenSettings(jvmOptions: string): Record<string, string> {
  return { [`${guestPaths.home}/.mavenrc`]: `MAVEN_OPTS="$(${jvmOptions}) ${QUICK_START} $MAVEN_OPTS"\n` };
}

export function mavenInputs(files: ProjectFiles): string[] {
  return files.paths.filter((path) => /(?:^|\/)(?:[\w.-]*pom[\w.-]*\.xml$|mvnw$|\.mvn\/)/.test(path));
}

export function mavenStep(build: JavaBuild, argv: string[], files: ProjectFiles): Step {
  const words = ownWords(argv);
  const phase = words.some((word) => /^(?:package|verify|install|integration-test)$/.test(word))
    ? 'verify'
    : 'test';
  const selection = words.filter(
    (word, index) => /^-P./.test(word) || SELECTION.test(word) || SELECTION.test(words[index - 1] ?? ''),
  );
  const launcher = launcherOf(build, 'mvn');
  const maven = `${launcher} ${shellCommand(['-B', '--fail-at-end', '--also-make', ...selection])}`;
  const goals = [
    ...(words.includes('clean') ? ['clean'] : []),
    phase,
    `-Dtest=${PLACEHOLDER_TEST}`,
    '-DfailIfNoTests=false',
    '-Dsurefire.failIfNoSpecifiedTests=false',
    ...SKIPPED_CHECKS.map((name) => `-D${name}`),
  ];
  const rehearsal = {
    title: `mvn ${phase}`,
    inputs: mavenInputs(files),
    prepare: `${launcher} --version\n${build.wrapper ? keepWrapperJar(build, build.wrapper) : ''}`,
    // The second try asks for every plugin, needed or not, so its errors do not count.
    command: `${maven} ${shellCommand(goals)} || ${maven} dependency:go-offline | sed 's/^.ERROR./[WARNING]/'`,
    networkError: String.raw`^\[ERROR\].*Could not transfer`,
  };
  return rehearsalStep(build, rehearsal, files);
}

/** Older wrappers download their own jar into the project, where git usually ignores it. */
function keepWrapperJar({ folder }: JavaBuild, { path }: Wrapper): string {
  const jar = posix.join('/', posix.dirname(path), '.mvn/wrapper/maven-wrapper.jar');
  const downloaded = shellWord(`./${posix.relative(`/${folder}`, jar)}`);
  return `if [ -f ${downloaded} ]; then cp ${downloaded} ${shellWord(guestPaths.repo + jar)}; fi`;
}

/**
 * A command that builds some modules alone takes their siblings from the local repository, where the reporter
 * once installed them. They are installed from the tree, and again after each fix.
 */
export async function siblingsStep(build: JavaBuild, argv: string[], files: ProjectFiles): Promise<Step[]> {
  const words = ownWords(argv);
  const root = ancestorsOf(build.folder).findLast((folder) => files.has(posix.join(folder, 'pom.xml')));
  const listed = words.filter((_word, index) => /^(?:-pl|--projects)$/.test(words[index - 1] ?? ''));
  const isWhole =
    root === build.folder &&
    (listed.length === 0 || words.some((word) => /^(?:-am|--also-make)$/.test(word)));
  if (root === undefined || isWhole) return [];
  const modules = await Promise.all(filesNamed(files, ['pom.xml']).map((path) => readModule(path, files)));
  const selectors = listed.length > 0 ? listed.flatMap((list) => list.split(',')) : ['.'];
  const built = modules.filter(({ folder, name }) =>
    selectors.some((selector) =>
      selector.includes(':')
        ? selector.endsWith(`:${name}`)
        : `${folder}/`.startsWith(posix.join(build.folder, `${selector}/`)),
    ),
  );
  const siblings = modules.filter(
    (module) =>
      !built.includes(module) &&
      modules.some(({ children }) => children.includes(module.folder)) &&
      built.some(({ dependencies }) => dependencies.includes(module.name)),
  );
  if (siblings.length === 0) return [];
  const list = shellWord(siblings.map(({ name }) => `:${name}`).join(','));
  const script = `${launcherOf({ ...build, folder: root }, 'mvn')} -B install -DskipTests --also-make --projects ${list}\n${MOVE_INSTALLED}`;
  return [{ id: 'install-modules', title: 'install sibling modules (mvn install)', cwd: root, script }];
}

interface Module {
  folder: string;
  name: string;
  children: string[];
  dependencies: string[];
}

async function readModule(path: string, files: ProjectFiles): Promise<Module> {
  const folder = posix.dirname(path);
  const xml = without(without((await files.read(path)) ?? '', '<!--', '-->'), '<parent>', '</parent>');
  const valuesOf = (tag: string): string[] =>
    [...xml.matchAll(new RegExp(`<${tag}>([^<]*)<`, 'g'))].map(([, value = '']) => value.trim());
  const [name = '', ...dependencies] = valuesOf('artifactId');
  return {
    folder,
    name,
    dependencies,
    children: valuesOf('module').map((child) => posix.join(folder, child)),
  };
}

function without(text: string, start: string, end: string): string {
  return text
    .split(start)
    .map((part, index) => (index === 0 ? part : part.slice(part.indexOf(end) + end.length)))
    .join('');
}

function ownWords([program, ...words]: string[]): string[] {
  return /^mvnw?$/.test(programName(program)) ? words : [];
}
