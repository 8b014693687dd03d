import { expect, test } from 'vitest';
import { goEcosystem } from '../../../src/ecosystems/go/index.js';
import { javaEcosystem } from '../../../src/ecosystems/java/index.js';
import { rustEcosystem } from '../../../src/ecosystems/rust/index.js';
import { capsuleOf, planOf } from './project.js';

const tree = {
  'package.json': '{"scripts": {"test": "vitest"}}',
  'pom.xml': '<project/>',
  Makefile: 'test:\n\tcd server && $(GO) test ./...\n\t# cargo test\n',
  'ci/all.sh': 'cargo test --manifest-path native/Cargo.toml\nmvn test\n',
  'server/go.mod': 'module server',
  'server/testdata/go.mod': 'module broken',
  'native/Cargo.toml': '[package]\nname = "native"',
};

async function languagesOf(capsule) {
  const ecosystems = [goEcosystem, rustEcosystem, javaEcosystem];
  const plans = await Promise.all(ecosystems.map((ecosystem) => planOf(ecosystem, capsule, tree)));
  return ecosystems.filter((_, index) => plans[index]).map(({ name }) => name);
}

test.for([
  ['npm test', '.', []],
  ['go test ./...', 'server', ['go']],
  ['C:\\Go\\bin\\go.exe test', 'server', ['go']],
  ['./run', 'server', ['go']],
  ['make test', '.', ['go']],
  ['bash ci/all.sh', '.', ['rust', 'java']],
  ['java Main.java', '.', ['java']],
  ['.\\mvnw.cmd test', '.', ['java']],
])('`%s` in %s uses %j', async ([command, cwd, languages]) => {
  expect(await languagesOf(capsuleOf(command, { cwd }))).toEqual(languages);
});

const mixed = {
  'package.json': JSON.stringify({
    keywords: ['java'],
    scripts: {
      test: 'jest',
      android: 'cd android && ./gradlew assembleRelease',
      precheck: 'npm run android',
      check: 'jest',
      all: 'run-s e2e:*',
      'e2e:app': 'yarn android',
    },
  }),
  Makefile:
    '.PHONY: all unit apk\r\nall: unit \\\r\n  apk\r\nunit:\r\n\tjest\r\napk:\r\n\r\n\tcd android && ./gradlew build',
  'android/build.gradle': '',
  'android/gradlew': '',
};

test.for([
  ['npm test', false],
  ['npm run android', true],
  ['npm run check', true],
  ['npm run all', true],
  ['make unit', false],
  ['make apk', true],
  ['make -j2', true],
])('`%s` reaches the Gradle build of another script or rule: %s', async ([command, reaches]) => {
  const plan = await planOf(javaEcosystem, capsuleOf(command), mixed);
  expect(plan?.dependencies.at(-1).title).toBe(
    reaches ? 'install dependencies (gradle test) in android' : undefined,
  );
});

test('a manifest means nothing when the reporter does not have its language', async () => {
  expect(await languagesOf(capsuleOf('./run', { cwd: 'server', runtimes: {} }))).toEqual([]);
});

test.for(['make test', 'go -C server test'])('`%s` installs in the folder that it names', async (command) => {
  const { dependencies } = await planOf(goEcosystem, capsuleOf(command), tree);
  expect(dependencies.flatMap(({ cwd }) => cwd ?? [])).toEqual(['server']);
});
