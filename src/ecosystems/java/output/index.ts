import { byVariable, withoutQuiet } from '../../../output/naming.js';
import type { Naming, Output } from '../../../output/reader.js';
import { exception } from './crash.js';
import { gradle } from './gradle.js';
import { surefire } from './surefire.js';

export const output: Output = {
  readers: [surefire, gradle],
  crash: exception,
  naming: {
    // The init script that twin gives Gradle reads this one.
    gradle: louder('TWIN_TEST_NAMES', '1'),
    maven: louder('MAVEN_OPTS', '-Dsurefire.reportFormat=plain -Dsurefire.useFile=false'),
  },
  wrapperLines: [
    /^(?:> (?:Task|Configure) |Picked up \w*JAVA\w*OPTIONS|(?:\[INFO\] )?Download(?:ing|ed) from )/,
  ],
  libraryFrame: /^\s*at (?:app\/\/)?(?:java|jdk|sun|org\.(?:junit|apache\.maven|gradle))\./,
};

function louder(name: string, value: string): Naming {
  return ({ argv, env }, before) => byVariable(name, value)({ argv: withoutQuiet(argv), env }, before);
}
