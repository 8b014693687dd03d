import { expect, test } from 'vitest';
import { caseFile, expectOutcome, expectReplay, stageVariant } from '../../support/builds.js';
import { withCapsule } from '../../support/cases.js';
import { twin } from '../../support/twin.js';

const maven = 'maven-managed-version';
const gradle = 'gradle-constraint';
const SOURCE = 'src/main/java/Offsets.java';
const TEST = 'src/test/java/OffsetsTest.java';
/** A plugin that no rehearsal asks for. */
const CLEAN = 'org.apache.maven.plugins:maven-clean-plugin:3.3.2:clean';
const repaired = caseFile(maven, SOURCE).replace(
  'NumberUtils.createNumber(text).intValue()',
  'Integer.decode(text)',
);
const disabled = caseFile(maven, TEST).replace('@Test', '@Test @org.junit.jupiter.api.Disabled');
const pom = caseFile(maven, 'pom.xml');

test.for([maven, gradle])('%s: an override that keeps a bad version fixes nothing', async (name) => {
  await expectOutcome(await stageVariant(name, {}), 'wrong', 'still-failing');
});

test("Maven's wrapper, and a module that takes its sibling from the local repository", async () => {
  const project = (name, body) =>
    `<project><modelVersion>4.0.0</modelVersion>${name === 'all' ? identity : `<parent>${identity}</parent><artifactId>${name}</artifactId>`}${body}</project>`;
  const identity = '<groupId>com.example</groupId><artifactId>all</artifactId><version>1-SNAPSHOT</version>';
  const shared = pom.slice(pom.indexOf('<properties>'), pom.indexOf('</project>'));
  const staged = await stageVariant(maven, {
    without: ['src'],
    files: {
      '.gitignore': 'target/\n*.jar\n',
      'pom.xml': project(
        'all',
        `<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>${shared}`,
      ),
      'core/pom.xml': project('core', ''),
      [`core/${SOURCE}`]: caseFile(maven, SOURCE),
      'app/pom.xml': project(
        'app',
        `<dependencies><dependency>${identity.replace('all', 'core')}</dependency></dependencies>`,
      ),
      [`app/${TEST}`]: caseFile(maven, TEST),
    },
    setup: [
      'mvn -B -N org.apache.maven.plugins:maven-wrapper-plugin:3.3.2:wrapper -Dmaven=3.9.1 -Dtype=script',
      'mvn -B install -DskipTests',
    ],
    command: ['./mvnw', '-B', 'test', '-pl', 'app'],
  });
  await expectOutcome(staged, { [`core/${SOURCE}`]: repaired }, 'fixed');
  // The baseline's downloads are carried to the fix, and its build of the sibling must not be.
  const argv = ['./mvnw', '-B', CLEAN, 'test', '-pl', 'app'];
  const fetching = withCapsule(staged, (capsule) => Object.assign(capsule.command, { argv }));
  await expectOutcome(fetching, { [`core/${SOURCE}`]: repaired }, 'fixed');
});

test('what Maven fetches only when the command runs', async () => {
  const command = ['mvn', '-B', CLEAN, 'test'];
  const staged = await stageVariant(maven, { command });
  const { notes } = await expectOutcome(staged, { [SOURCE]: repaired }, 'fixed');
  expect(notes.join('\n')).not.toContain('--allow-host');
  await expectOutcome(staged, { [TEST]: disabled }, 'inconclusive');
});

test("Gradle's wrapper runs the supplied release", async () => {
  const staged = await stageVariant(gradle, {
    setup: ['gradle --no-daemon wrapper --gradle-version 8.11.1 --no-validate-url'],
  });
  const wrapped = withCapsule(staged, (capsule) =>
    Object.assign(capsule.command, { argv: ['./gradlew', 'test'] }),
  );
  await expectOutcome(wrapped, { [SOURCE]: repaired }, 'fixed');
  await expectOutcome(wrapped, { [TEST]: disabled }, 'inconclusive');
});

test('Gradle names the passing test when asked, so a filtered one is missed', async () => {
  const other = caseFile(gradle, TEST)
    .replace('OffsetsTest', 'DecimalTest')
    .replace('"+0xF"', '"15"')
    .replace('readsHexadecimalWithAPlusSign', 'readsDecimal');
  const staged = await stageVariant(gradle, { files: { 'src/test/java/DecimalTest.java': other } });
  // The fix leaves the test as it is, so only the names show that it no longer runs.
  const build = `${caseFile(gradle, 'build.gradle')}test { include '**/Dec*' }\n`;
  const { reason, runId } = await expectOutcome(staged, { 'build.gradle': build }, 'inconclusive');
  expect(reason.message).toContain('readsHexadecimalWithAPlusSign');
  // The pattern excludes the rehearsal's class too, and yet all was fetched.
  expect((await twin(['logs', runId])).stdout).toMatch(/^(?!.*for its downloads).*with test names/s);
  await expectOutcome(staged, { [SOURCE]: repaired }, 'fixed');
});

test('a Gradle build that compiles with a second JDK', async () => {
  const build = `${caseFile(gradle, 'build.gradle')}java { toolchain { languageVersion = JavaLanguageVersion.of(17) } }\n`;
  const staged = await stageVariant(gradle, { files: { 'build.gradle': build } });
  const { steps } = await expectReplay(
    withCapsule(staged, (capsule) => Object.assign(capsule.runtimes, { java: '21.0.10' })),
    'reproduced',
  );
  expect(steps.map(({ id }) => id)).toContain('install-gradle-jdk');
});
