import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { HostProject, Probe } from '../ecosystems/ecosystem.js';
import { programName } from '../ecosystems/paths.js';

interface OtherTool {
  name: string;
  kind: 'runtimes' | 'tools';
  /** Programs in the command, or files in the project, that show that it is used. */
  programs: string[];
  files: string[];
}

const nativeBuild = ['CMakeLists.txt', 'configure.ac', 'meson.build', 'binding.gyp'];

const otherTools: OtherTool[] = [
  { name: 'git', kind: 'tools', programs: ['git'], files: ['.git'] },
  { name: 'make', kind: 'tools', programs: ['make'], files: nativeBuild },
  { name: 'gcc', kind: 'tools', programs: ['gcc', 'g++', 'cc', 'c++', 'make'], files: nativeBuild },
  { name: 'clang', kind: 'tools', programs: ['clang', 'clang++'], files: nativeBuild },
  { name: 'cmake', kind: 'tools', programs: ['cmake', 'ctest'], files: ['CMakeLists.txt'] },
  { name: 'docker', kind: 'tools', programs: ['docker', 'docker-compose'], files: [] },
  { name: 'ruby', kind: 'runtimes', programs: ['ruby', 'bundle', 'rake', 'rspec'], files: ['Gemfile'] },
  { name: 'deno', kind: 'runtimes', programs: ['deno'], files: ['deno.json', 'deno.jsonc'] },
];

/** Versions of the programs that belong to none of twin's ecosystems. */
export async function probeOtherTools(host: HostProject): Promise<Pick<Probe, 'runtimes' | 'tools'>> {
  // A shell's script is one argument, so it is split into words too.
  const words = new Set(host.argv.flatMap((argument) => argument.split(/[\s;&|()]+/)).map(programName));
  const exists = (file: string): boolean => [host.root, host.cwd].some((at) => existsSync(join(at, file)));
  const used = otherTools.filter(
    (tool) => tool.programs.some((name) => words.has(name)) || tool.files.some(exists),
  );
  const outputs = await Promise.all(used.map(({ name }) => host.run([name, '--version'])));
  const found: Pick<Probe, 'runtimes' | 'tools'> = { runtimes: {}, tools: {} };
  for (const [index, { name, kind }] of used.entries()) {
    const output = outputs[index] ?? '';
    // On macOS, `gcc` starts clang.
    const clang = /clang version (\d+(?:\.\d+)+)/.exec(output)?.[1];
    // gcc names its packager's version first, in brackets.
    const version = clang ?? /\d+(\.\d+)+/.exec(output.slice(0, 200).replace(/\([^)]*\)/g, ''))?.[0];
    if (version) found[kind][clang ? 'clang' : name] = version;
  }
  return found;
}
