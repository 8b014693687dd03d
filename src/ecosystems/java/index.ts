import type { Ecosystem } from '../ecosystem.js';
import { output } from './output/index.js';
import { seeds } from './seeds.js';

export const javaEcosystem: Ecosystem = {
  name: 'java',
  title: 'Java',
  programs: ['java', 'javac', 'mvn', 'mvnw', 'maven', 'gradle', 'gradlew', 'surefire'],
  extensions: ['java', 'kt', 'kts', 'scala'],
  choices: { tools: ['maven', 'gradle'] },
  variables: { locations: ['JAVA_HOME'] },
  files: {
    install: [
      /[\w.-]{0,99}pom(?:[._-][\w.-]{1,99})?\.xml|mvnw/,
      /\.mvn\/(?:[^/]+\.(?:config|xml)|wrapper\/(?:maven-wrapper\.(?:jar|properties)|MavenWrapperDownloader\.java))/,
      /[^/]+\.(?:gradle|gradle\.kts|lockfile)|gradle\.properties|gradlew|VERSION|version\.(?:txt|properties)/,
      /gradle\/(?:[^/]+\.versions\.toml|verification-(?:metadata\.xml|keyring\.\w+)|gradle-daemon-jvm\.properties)/,
      /gradle\/wrapper\/gradle-wrapper\.(?:jar|properties)/,
    ],
    generated: ['.gradle'],
    markers: ['maven-status'],
  },
  // Windows looks for a program in the current folder first.
  translate: ([program = '', ...rest]) =>
    /^(?:gradle|mvn)w$/.test(program) ? [`./${program}`, ...rest] : undefined,
  output,
  seeds,
  runtime: { name: 'java', spelling: /^(?:java|jdk)$/, lineParts: 1 },
  probe: async (host) => (await import('./probe.js')).probe(host),
  toolchains: async () => (await import('./toolchains.js')).providers,
  registry: async () => (await import('./registry.js')).registry,
  plan: async (input) => (await import('./plan.js')).plan(input),
  testing: async () => (await import('./testing.js')).testing,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
};
