import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { releaseOf } from '../../../src/ecosystems/java/builds.js';
import { javaEcosystem } from '../../../src/ecosystems/java/index.js';
import { scratch, writeFiles } from '../../support/twin.js';
import { capsuleOf, planOf, scriptsOf } from './project.js';

test.for([
  ['21.0.10-internal', '21.0.10'],
  ['1.8.0_412', '8.0.412'],
  ['1.8.0', '8.0.0'],
  ['25', '25.0.0'],
  ['11.0.9.1', '11.0.9'],
  ['8.5', '8.5.0'],
])('%s is release %s', ([reported, release]) => {
  expect(releaseOf(reported)).toBe(release);
});

test('plain java needs only the JDK', async () => {
  expect(await planOf(javaEcosystem, capsuleOf('java Main.java'), { 'pom.xml': '' })).toMatchObject({
    toolchains: [{ name: 'java', version: '21.0.10' }],
    dependencies: [],
  });
});

test("a Gradle build gets its wrapper's version, and the JDK that it compiles with", async () => {
  const { toolchains } = await planOf(javaEcosystem, capsuleOf('./gradlew test'), {
    gradlew: '',
    'build.gradle.kts': 'java { toolchain { languageVersion = JavaLanguageVersion.of(11) } }',
    'gradle/wrapper/gradle-wrapper.properties':
      'distributionUrl=https\\://example.com/gradle-8.10-all.zip\r\n',
  });
  expect(toolchains).toEqual([
    { name: 'java', version: '21.0.10' },
    { name: 'gradle', version: '8.10.0' },
    { name: 'gradle-jdk', version: '11' },
  ]);
});

const parent = '<parent><artifactId>all</artifactId></parent>';
const modules = {
  'pom.xml': '<artifactId>all</artifactId><modules><module>core</module><module>app</module></modules>',
  'core/pom.xml': `${parent}<artifactId>core</artifactId><!-- <artifactId>app</artifactId> -->`,
  'app/pom.xml': `${parent}<artifactId>app</artifactId><dependency><artifactId>core</artifactId></dependency>`,
  'app/src/test/java/AppTest.java': '',
};

test.for([
  ['mvn test -pl app', '.', true],
  ['mvn test -pl :app', '.', true],
  ['mvn test', 'app', true],
  ['mvn test -pl app -am', '.', false],
  ['mvn test -pl core', '.', false],
  ['mvn test', '.', false],
])('`%s` in %s installs sibling modules: %s', async ([command, cwd, installs]) => {
  const { project } = await planOf(javaEcosystem, capsuleOf(command, { cwd }), modules);
  expect(scriptsOf(project).match(/--projects (.*)/)?.[1]).toBe(installs ? ':core' : undefined);
});

test('a fix to the source, or another test, costs no install', async () => {
  const fix = { 'app/src/test/java/OtherTest.java': '' };
  expect(await planOf(javaEcosystem, capsuleOf('mvn -q test -Dtest=OtherTest'), modules, { fix })).toEqual(
    await planOf(javaEcosystem, capsuleOf('mvn test'), modules),
  );
});

test("capture reads the versions of JAVA_HOME's JDK and of Maven without starting them", async () => {
  const root = writeFiles(scratch(), {
    'pom.xml': '',
    'jdk/bin/java': '',
    'jdk/release': 'JAVA_VERSION="1.8.0_412"\r\n',
    'maven/bin/mvn': '',
    'maven/lib/maven-core-3.9.6.jar': '',
  });
  for (const program of ['jdk/bin/java', 'maven/bin/mvn']) chmodSync(join(root, program), 0o755);
  const env = { JAVA_HOME: join(root, 'jdk'), PATH: join(root, 'maven/bin') };
  const run = () => Promise.reject(new Error('started a program'));
  expect(await javaEcosystem.probe({ root, cwd: root, argv: ['mvn', 'test'], env, run })).toMatchObject({
    runtimes: { java: '8.0.412' },
    tools: { maven: '3.9.6' },
  });
});
