import type { Capsule } from '../../capsule/schema.js';
import type { ProjectDefaults, ProjectFiles } from '../ecosystem.js';
import { buildsOf } from './builds.js';

export async function defaults(capsule: Capsule, files: ProjectFiles): Promise<ProjectDefaults | null> {
  const builds = (await buildsOf(capsule, files)).map((build) => ({
    ...build,
    options: testSwitches(build.options),
  }));
  return builds.length > 0 ? { runtimes: {}, tools: {}, resolved: {}, builds } : null;
}

/** Without the option that builds the tests, there would be none to pass. */
function testSwitches(options: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(options).filter(
      ([name, value]) => /test(?:s|ing)?$/i.test(name) && /^(?:on|true|enabled|1)$/i.test(value),
    ),
  );
}
