import { posix } from 'node:path';
import type { GuestSystem } from '../../backends/backend.js';
import type { Capsule } from '../../capsule/schema.js';
import { nameOnlyVariables } from '../../capsule/variables.js';
import { listSome } from '../../support/list-some.js';

interface GapInput {
  capsule: Capsule;
  system: GuestSystem;
  /** The variables that the user gave with `--env`. */
  supplied: string[];
  /** Which of these words the project's source holds. */
  mentioned(names: string[]): Promise<Set<string>>;
  /** The files of the tree that runs. */
  paths: readonly string[];
}

/** How likely a gap is to be why a failure does not reproduce. */
const likelihood = { shownInOutput: 3, likely: 2, possible: 1, remote: 0 };

type Gap = [likelihood: number, note: string];
type Evidence = Omit<GapInput, 'mentioned'> & { output: string; variables: string[]; mentions: Set<string> };

const LFS_ATTRIBUTE = 'filter=lfs';
const MAX_NAMES = 300;
const systemNames = new Map([
  ['darwin', 'macOS'],
  ['win32', 'Windows'],
]);
const unsupportedLanguages: [name: string, programs: RegExp][] = [
  ['Ruby', /^(ruby|bundle|rake|rspec|rails)$/],
  ['Deno', /^deno$/],
  ['PHP', /^(php|composer|phpunit|pest)$/],
  ['.NET', /^dotnet$/],
  ['Swift', /^(swift|xcodebuild)$/],
  ['Dart', /^(dart|flutter)$/],
  ['Elixir', /^(mix|elixir)$/],
  ['a C or C++ toolchain', /^(make|cmake|ctest|gcc|g\+\+|cc|clang(\+\+)?)$/],
];
const serviceError = /ECONNREFUSED|connection refused|could not connect to|Cannot connect to the Docker/i;
const serviceVariable =
  /^(DATABASE_UR[LI]|PG(HOST|PORT)|(DB|POSTGRES|MYSQL|REDIS|MONGO(DB)?|AMQP|KAFKA)_(URL|URI|HOST))$/;

/** What a machine cannot copy from the reporter, most likely cause first. */
export async function gapNotes({ mentioned, ...input }: GapInput): Promise<string[]> {
  const { capsule, supplied } = input;
  const variables = nameOnlyVariables(capsule.env).filter((name) => !supplied.includes(name));
  const hasAttributes = input.paths.some((path) => posix.basename(path) === '.gitattributes');
  const words = [...variables.slice(0, MAX_NAMES), ...(hasAttributes ? [LFS_ATTRIBUTE] : [])];
  const mentions = words.length > 0 ? await mentioned(words) : new Set<string>();
  const { failure, argv } = capsule.command;
  const output = [...argv, failure?.outputTail].join('\n');
  return [languageGaps, variableGaps, fileGaps, systemGaps, serviceGaps, originGaps]
    .flatMap((find) => find({ ...input, output, variables, mentions }))
    .filter((gap) => gap !== false)
    .sort(([a], [b]) => b - a)
    .map(([, note]) => note);
}

function languageGaps({ capsule }: Evidence): (Gap | false)[] {
  const program = posix.parse(capsule.command.argv[0]?.replaceAll('\\', '/') ?? '').name;
  return unsupportedLanguages.map(
    ([language, programs]) =>
      programs.test(program) && [
        likelihood.shownInOutput,
        `twin does not install ${language}: the command gets the machine's own, if it has one. --setup can add it.`,
      ],
  );
}

function variableGaps({ variables, mentions, output }: Evidence): (Gap | false)[] {
  const printed = new Set(output.split(/\W+/));
  const suspects = [
    ...new Set([
      ...variables.filter((name) => printed.has(name)),
      ...variables.filter((name) => mentions.has(name)),
    ]),
  ];
  if (suspects.length === 0) {
    const note = `Known by name only, and so unset here: ${listSome(variables)}. The project's source mentions none of them.`;
    return [variables.length > 0 && [likelihood.remote, note]];
  }
  return [
    [
      suspects.some((name) => printed.has(name)) ? likelihood.shownInOutput : likelihood.likely,
      `The project mentions ${listSome(suspects)}, which the reporter had set but the capsule knows by name only. Supply a value with --env NAME=value, or ask for a capture with --include-env.`,
    ],
  ];
}

function fileGaps({ capsule, paths, output, mentions }: Evidence): (Gap | false)[] {
  const { repo, files = [] } = capsule;
  const included = new Set(files.map(({ path }) => path));
  const present = new Set(paths);
  const absent = [
    ...(repo?.changedBinaries ?? []),
    ...(repo?.untracked ?? []).filter((path) => !present.has(path)),
  ]
    .filter((path) => !included.has(path))
    .slice(0, MAX_NAMES);
  const printed = absent.filter((path) => output.includes(posix.basename(path)));
  return [
    absent.length > 0 && [
      printed.length > 0 ? likelihood.shownInOutput : likelihood.possible,
      `The reporter's untracked or changed binary files are not here: ${listSome([...new Set([...printed, ...absent])])}. Ask for a capture with --include-file.`,
    ],
    mentions.has(LFS_ATTRIBUTE) && [
      likelihood.possible,
      'The project uses Git LFS, whose files are only pointers here.',
    ],
  ];
}

function systemGaps({ capsule: { os }, system, output }: Evidence): (Gap | false)[] {
  const name = systemNames.get(os.platform) ?? os.platform;
  return [
    os.platform !== 'linux' && [
      likelihood.likely,
      `The reporter ran ${name}; this machine runs Linux (${system.description}).`,
    ],
    os.libc === 'musl' && [likelihood.likely, "The reporter's C library is musl; this machine's is glibc."],
    os.superuser === true &&
      /permission|read-?only|EACCES|EPERM/i.test(output) && [
        likelihood.likely,
        "The reporter was root, whom no file permission stops; a machine's root has no such privilege.",
      ],
    os.arch !== system.arch && [
      likelihood.possible,
      `The reporter's CPU is ${os.arch}; this machine's is ${system.arch}.`,
    ],
    (os.caseInsensitive ?? systemNames.has(os.platform)) && [
      likelihood.possible,
      "The reporter's disk is case-insensitive; here the case of a file name matters.",
    ],
  ];
}

function serviceGaps({ capsule, paths, output }: Evidence): (Gap | false)[] {
  const advice = 'Attempts are offline: start it with --before, or reach it with --allow-host.';
  if (serviceError.test(output))
    return [[likelihood.shownInOutput, `The output shows a connection to a service. ${advice}`]];
  const sign =
    Object.keys(capsule.env).find(
      (name) => serviceVariable.test(name) && capsule.env[name]?.state === 'set',
    ) ?? paths.find((path) => /^(docker-)?compose(\.\w+)?\.ya?ml$/.test(path));
  return [sign !== undefined && [likelihood.possible, `The command may need a service (${sign}). ${advice}`]];
}

function originGaps({ capsule: { origin, command } }: Evidence): (Gap | false)[] {
  return [
    origin === 'sandbox' && [
      likelihood.shownInOutput,
      "The capsule is reconstructed: it was made on a machine from a description, so the reporter's own environment may differ.",
    ],
    origin === 'mcp' && [
      likelihood.possible,
      "The capsule was made by an MCP server, whose variables may differ from those of the user's shell.",
    ],
    command.terminal === true && [
      likelihood.remote,
      'The reporter ran the command on a terminal; attempts get no typed input.',
    ],
  ];
}
