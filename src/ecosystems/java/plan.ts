import { guestPaths } from '../../support/guest-paths.js';
import { guestProgram } from '../../support/package.js';
import { shellCommand } from '../../support/shell.js';
import type { InstallPlan, PlanInput, Step, ToolchainRequest } from '../ecosystem.js';
import { declaredJava, findJavaBuilds, type JavaBuild, releaseOf } from './builds.js';
import { GRADLE_HOME, gradleInputs, gradleSettings, gradleStep, toolchainJdk } from './gradle.js';
import { MAVEN_REPOSITORY, mavenInputs, mavenSettings, mavenStep, siblingsStep } from './maven.js';
import { OWN } from './paths.js';
import { MAVEN_CENTRAL } from './registry.js';

const NETWORK_PROGRAM = `${OWN}/network.cjs`;

export async function plan(input: PlanInput): Promise<InstallPlan | null> {
  const { capsule, files } = input;
  const builds = await findJavaBuilds(capsule.command, files);
  if (!builds) return null;
  const { argv } = capsule.command;
  const registry = input.registries.maven;
  const mirror = registry === MAVEN_CENTRAL ? null : registry;
  const jvmOptions = shellCommand([guestPaths.node, NETWORK_PROGRAM, ...(mirror ? [mirror] : [])]);
  const maven = builds.filter(({ tool }) => tool === 'maven');
  const gradle = builds.filter(({ tool }) => tool === 'gradle');
  const setUp = (): Step => ({
    id: 'jvm-set-up',
    title: "set up the JVM's network settings",
    files: {
      [NETWORK_PROGRAM]: guestProgram('jvm-network'),
      ...(maven.length > 0 && mavenSettings(jvmOptions)),
      ...(gradle.length > 0 && gradleSettings(registry)),
    },
    script: jvmOptions,
  });
  const steps = [
    ...maven.map((build) => mavenStep(build, argv, files)),
    ...gradle.map((build) => gradleStep(build, argv, files, jvmOptions)),
  ];
  return {
    toolchains: await toolchainsFor(builds, input),
    inputs: [
      ...(maven.length > 0 ? mavenInputs(files) : []),
      ...(gradle.length > 0 ? gradleInputs(files) : []),
    ],
    dependencies: steps.length > 0 ? [setUp(), ...steps] : [],
    project: (await Promise.all(maven.map((build) => siblingsStep(build, argv, files)))).flat(),
    path: [],
    env: {
      ...(gradle.length > 0 && { GRADLE_USER_HOME: GRADLE_HOME }),
      ...(maven.length > 0 && { MAVEN_USER_HOME: `${guestPaths.home}/.m2` }),
      ...(maven.length > 0 && mirror && { MVNW_REPOURL: mirror.replace(/\/$/, '') }),
    },
    compileCaches: [],
    downloadCaches: [
      ...(maven.length > 0 ? [MAVEN_REPOSITORY] : []),
      ...(gradle.length > 0 ? [`${GRADLE_HOME}/caches/modules-2`] : []),
    ],
    notes: [],
  };
}

async function toolchainsFor(
  builds: JavaBuild[],
  { capsule, capturedFiles }: PlanInput,
): Promise<ToolchainRequest[]> {
  const { java } = capsule.runtimes;
  const jdk = java
    ? releaseOf(java)
    : await declaredJava(builds[0]?.folder ?? capsule.command.cwd, capturedFiles);
  // Maven's wrapper fetches its own release, from the registry.
  const tools = builds
    .filter(({ tool, wrapper }) => tool === 'gradle' || !wrapper)
    .map(({ tool, wrapper }) => {
      const captured = capsule.tools[tool];
      return { name: tool, version: wrapper?.version ?? (captured ? releaseOf(captured) : null) };
    });
  const other = builds.some(({ tool }) => tool === 'gradle') ? await toolchainJdk(capturedFiles) : undefined;
  const second = other && other !== jdk?.split('.')[0] ? [{ name: 'gradle-jdk', version: other }] : [];
  return [{ name: 'java', version: jdk }, ...tools, ...second];
}
