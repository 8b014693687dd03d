import type { Build, Capsule, PackageManager, Resolved } from '../capsule/schema.js';
import type { Output } from '../output/reader.js';
import type { Registries } from '../support/network/registries.js';
import type { ToolchainProvider } from '../toolchains/toolchain.js';
import type { RegistrySettings } from './registry.js';
import type { Seeding } from './seeding.js';
import type { Testing } from './testing.js';

/** All that twin knows about one language. What is not needed at once loads on use, for a quick capture. */
export interface Ecosystem {
  /** Also the key of its packages in a capsule's `resolved`. */
  name: string;
  /** As people write it. */
  title: string;
  /** Its tools, as commands name them. No code outside its folder may. */
  programs: string[];
  /** Those that only start the program whose name follows. */
  launchers?: string[];
  extensions: string[];
  runtime?: {
    /** As capsules name it. */
    name: string;
    /** Each name that people and workflows have for it. */
    spelling: RegExp;
    /** How many numbers name one of its release lines. */
    lineParts: 1 | 2;
    /** Whether projects are likely to support a line. By default, all are. */
    isLasting?(line: string): boolean;
    /** Another release can usually run the packages that are installed already. */
    sharesInstall?: boolean;
  };
  /** What else `--runtime` may name, by a capsule's field. */
  choices?: { runtimes?: string[]; tools?: string[] };
  /** Tools whose version bisect varies, though no project declares one. */
  compilers?: string[];
  variables?: Variables;
  files?: Files;
  output?: Output;
  seeds?: Seeding[];
  /** A command of another system, or one that names a tool by its path, as a machine runs it. */
  translate?(argv: string[], isReporterPath: (path: string) => boolean): string[] | undefined;
  /** What the reporter has installed. Null when neither the project nor the command uses this language. */
  probe?(host: HostProject): Promise<Partial<Probe> | null>;
  /** How to rebuild that. Null when unused. A pure function of its input; bad input is a `TwinError`. */
  plan?(input: PlanInput): Promise<InstallPlan | null>;
  /** What the project itself asks for, with no reporter's drift. Null when unused. */
  defaults?(capsule: Capsule, files: ProjectFiles): Promise<ProjectDefaults | null>;
  /** Its syntax, test files and runners. */
  testing?(): Promise<Testing>;
  toolchains?(): Promise<ToolchainProvider[]>;
  registry?(): Promise<RegistrySettings>;
  /** A package's published releases, oldest first. */
  publishedVersions?(name: string, registries: Registries): Promise<string[]>;
  /** For `verify --package`. */
  libraries?(): Promise<Libraries>;
}

export interface Variables {
  /** Every capsule has their values, or their absence. */
  recorded?: string[];
  /** Those of them that change no result. */
  harmless?: string[];
  /** They say where its tools are on one computer. A machine has its own. */
  locations?: string[];
  /** Matches those that its version managers set, whose presence explains nothing. */
  noise?: RegExp;
  /** Matches those that its package managers set for a script. No capsule lists them. */
  ofScripts?: RegExp;
  /** What keeps its version managers from downloading or writing while twin probes. */
  offline?: Record<string, string>;
}

export interface Files {
  /**
   * What a machine may hold of a private project and still reach public addresses. Each matches the end of a
   * path, from the start of a name.
   */
  install?: RegExp[];
  /** The names of the folders that installs fill. An edit there does not last. */
  installed?: string[];
  /** The names of other things that its tools make again, `*` allowed. */
  generated?: string[];
  /** A folder with such an entry is an install or a build. */
  markers?: string[];
  /** Matches the path of a tool's own code, which projects commit and nobody writes by hand. */
  vendored?: RegExp;
  /** Matches the path of a program that an install puts on a script's `PATH`. */
  installedProgram?: RegExp;
  /** Matches a folder of programs that a machine has on its `PATH` instead. */
  environmentPrograms?: RegExp;
  /** The manifest that names a project, and the name in it. */
  projectName?: [file: string, pattern: RegExp];
  /** Settings by name, and their lines that hold a token. */
  logins?: { file: RegExp; line: RegExp };
}

/** How a library of one language is recognised and packed. */
export interface Libraries {
  /** The manifests that make a folder such a package. */
  manifests: string[];
  /** The same for every spelling of a package's name. */
  normalise(name: string): string;
  /** Null when there is no such package. Its name is undefined where only a build would tell. */
  inFolder(files: ProjectFiles, folder: string): Promise<{ name: string | undefined } | null>;
  /** `read` gives the files of the archive's top folder. */
  inArchive(fileName: string, read: ProjectFiles['read']): Promise<{ name: string | undefined } | null>;
  /** A plan whose last step leaves the packed file alone in `guestPaths.library`. */
  pack(input: PackInput): Promise<InstallPlan>;
}

/** `files` is the library's tree, and `capsule` the reporter's. */
export interface PackInput extends Pick<PlanInput, 'capsule' | 'files' | 'arch' | 'registries'> {
  name: string;
  folder: string;
  /** The ISO time as of which what the library does not lock is resolved. */
  resolveAt: string;
}

/** The reporter's project, during capture. Probes only read, and stay offline. */
export interface HostProject {
  /** Absolute paths. */
  root: string;
  cwd: string;
  argv: string[];
  /** The command's environment, which is not always twin's own. */
  env: Record<string, string | undefined>;
  platform: NodeJS.Platform;
  /** The real path of a program on the command's `PATH`. */
  locate(name: string): string | null;
  /** Runs a program from the command's `PATH` with a time limit: both streams, or null if it failed. */
  run(argv: string[], options?: { cwd?: string; env?: Record<string, string> }): Promise<string | null>;
}

export interface Probe {
  runtimes: Record<string, string>;
  tools: Record<string, string>;
  packageManagers: PackageManager[];
  resolved: Resolved;
  builds?: Build[] | undefined;
  /** Why the capsule may not replay, such as dependencies that are not installed. */
  warnings: string[];
}

/** One tree of a project. Paths are from its root, with forward slashes. */
export interface ProjectFiles {
  paths: readonly string[];
  has(path: string): boolean;
  /** Absent where the files have no modes. */
  isExecutable?(path: string): boolean;
  /** A regular file's text without a byte-order mark, or null. */
  read(path: string): Promise<string | null>;
}

export interface PlanInput {
  /** Bisect and `capture --sandbox` pass capsules that they put together, which may name no versions. */
  capsule: Capsule;
  /** The tree to install. */
  files: ProjectFiles;
  /** The tree that the reporter ran. Where `files` differs from it, a fix may release a pin. */
  capturedFiles: ProjectFiles;
  /** False keeps the lockfile's versions instead of the capsule's. */
  pin: boolean;
  arch: 'x64' | 'arm64';
  registries: Registries;
  /** A fixed library to install in place of every copy. Its packed file is alone in that machine folder. */
  replacement?: { name: string; folder: string };
}

export interface ToolchainRequest {
  name: string;
  version: string | null;
  /** It only starts a release that the project holds, so its own version is worth no note. */
  isLauncher?: boolean;
}

export interface InstallPlan {
  /** Exact versions where the capsule has them; else a range, or null for any. Earlier ones lead the `PATH`. */
  toolchains: ToolchainRequest[];
  /** The only files of the tree that `dependencies` sees. The whole tree is written over them afterwards. */
  inputs: string[];
  /** Other files, of either tree, from which those steps carry text. */
  quoted?: string[];
  /** Keyed by the inputs and by these steps, so anything here that varies needlessly costs an install. */
  dependencies: Step[];
  /** Sees the whole tree and runs again for a fix to any file that it opens: leave it empty where possible. */
  project: Step[];
  /** Folders that go before the toolchains on the `PATH`, and variables, for steps and attempts alike. */
  path: string[];
  env: Record<string, string>;
  /** Absolute paths, `*` allowed, that are keyed by content and so can go from the baseline to later forks. */
  compileCaches: string[];
  /** Compile caches whose hits may be out of date. They serve only the repeats of a run that did without them. */
  unsoundCaches?: string[];
  /**
   * For a cache whose keys leave something out: shell text that drops the entries which a change to the tree
   * that filled it may have outdated. `edited` is null where more changed than what some files say.
   */
  dropStale?(before: ProjectFiles, edited: string[] | null): Promise<string>;
  /** Absolute paths where the command itself keeps downloads, as `npx` and Maven do. */
  downloadCaches: string[];
  /** Shell text that runs before the command, in its process, and may end it. */
  prelude?: string | undefined;
  notes: string[];
}

/** A line of a step's output that starts with this becomes a note in the report. */
export const NOTE_MARKER = '::twin-note::';

export interface Step {
  id: string;
  /** Such as `install dependencies (npm ci)`. */
  title: string;
  /** For the first steps of `dependencies`: it runs without the inputs, so that all projects share its layer. */
  beforeInputs?: boolean;
  /** It reads `replacement`, so the packed file is put in place before it. */
  usesReplacement?: true;
  /** For a project step: after edits to files with these extensions, it updates its own work to what a first run would give. */
  updatesAfter?: string[];
  /** For a project step: the project's own script, which a command may well do without. */
  isOptional?: true;
  /** Written first, by absolute path. */
  files?: Record<string, string>;
  /** Runs with `sh -ec`, never under the captured variables. */
  script: string;
  /** From the repository root, which is the default. */
  cwd?: string;
  env?: Record<string, string>;
}

export interface ProjectDefaults {
  /** Declared versions or ranges, by the names that capsules use. */
  runtimes: Record<string, string>;
  tools: Record<string, string>;
  /** The range of the runtime that its manifest promises to run on. */
  supported?: string | undefined;
  /** The lockfile's versions. Empty without one. */
  resolved: Resolved;
  /** The build folders as they are with no options. */
  builds?: Build[];
}
