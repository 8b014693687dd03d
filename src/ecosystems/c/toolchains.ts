import { condaClient } from '../../support/conda/client.js';
import { supplyCondaPackages } from '../../toolchains/conda/layer.js';
import type { Distribution } from '../../toolchains/distribution.js';
import { providerFor } from '../../toolchains/provider.js';
import type { ToolchainContext, ToolchainProvider } from '../../toolchains/toolchain.js';

const gcc: Distribution = {
  versionCommand: 'gcc -dumpfullversion',
  mayBeInSystem: true,
  conda: {
    package: 'gcc',
    companions: (release) => [`gxx==${release}`, 'binutils'],
    dependencies: true,
    adapt: withSystemLibraries(
      { gcc: 'gcc', cc: 'gcc', 'g++': 'g++', 'c++': 'g++' },
      '-idirafter /usr/include/$triple -B/usr/lib/$triple -L/usr/lib/$triple',
    ),
  },
};

const clang: Distribution = {
  versionCommand: 'clang --version',
  mayBeInSystem: true,
  conda: {
    package: 'clang',
    companions: (release) => [`clangxx==${release}`, `compiler-rt==${release}`],
    dependencies: true,
    adapt: withSystemLibraries(
      { clang: 'clang', 'clang++': 'clang++' },
      '--target=$triple --gcc-toolchain=/usr -Qunused-arguments',
    ),
  },
};

export const providers: ToolchainProvider[] = [
  providerFor('gcc', gcc),
  providerFor('clang', clang),
  ...['cmake', 'meson', 'ninja', 'make'].map((name) =>
    providerFor(name, {
      versionCommand: `${name} --version`,
      mayBeInSystem: true,
      conda: { package: name, dependencies: true },
    }),
  ),
];

/** For the languages that link with one. A machine's own knows its system's headers, so that one comes first. */
export async function compilerIfMissing(
  context: ToolchainContext,
): ReturnType<NonNullable<Distribution['alongside']>> {
  if (!condaClient() || (await context.askSystem('command -v cc')) !== '') return undefined;
  return supplyCondaPackages({ name: 'gcc', specs: ['gcc', 'gxx', 'binutils', 'make'] }, context);
}

/** conda's compilers see only a C library of their own. Where the system has headers, they get those instead. */
function withSystemLibraries(
  programs: Record<string, string>,
  flags: string,
): (prefix: string, bin: string) => string {
  return (prefix, bin) =>
    [
      'if [ -e /usr/include/stdio.h ] && [ -e /usr/bin/ld ]; then',
      'triple=$(uname -m)-linux-gnu',
      ...Object.entries(programs).map(
        ([name, program]) =>
          `printf '#!/bin/sh\\nexec %s "$@"\\n' "${prefix}/bin/${program} --sysroot=/ -B/usr/bin ${flags}" >${bin}/${name}`,
      ),
      `chmod +x ${bin}/*`,
      'fi',
    ].join('\n');
}
