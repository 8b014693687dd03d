import { posix } from 'node:path';
import type { GuestSystem } from '../../backends/backend.js';
import { ecosystemOfProgram } from '../../ecosystems/programs.js';
import { type Clues, type Gap, likelihood } from '../../factors/factor.js';
import { factors } from '../../factors/index.js';
import { listSome } from '../../support/list-some.js';

export const LFS_ATTRIBUTE = 'filter=lfs';
const MAX_NAMES = 300;
const systemNames = new Map([
  ['darwin', 'macOS'],
  ['win32', 'Windows'],
]);
const serviceError = /ECONNREFUSED|connection refused|could not connect to|Cannot connect to the Docker/i;
const serviceVariable =
  /^(DATABASE_UR[LI]|PG(HOST|PORT)|(DB|POSTGRES|MYSQL|REDIS|MONGO(DB)?|AMQP|KAFKA)_(URL|URI|HOST))$/;

/** What a machine cannot copy from the reporter, most likely cause first. */
export function gapsIn(clues: Clues, system: Pick<GuestSystem, 'arch' | 'description'>): Gap[] {
  return [
    ...languageGaps(clues),
    ...fileGaps(clues),
    ...factors.flatMap((factor) => factor.gaps?.(clues) ?? []),
    ...systemGaps(clues, system),
    ...serviceGaps(clues),
    ...originGaps(clues),
  ]
    .filter((gap) => gap !== false)
    .sort((a, b) => b.likelihood - a.likelihood);
}

function languageGaps({ capsule }: Clues): (Gap | false)[] {
  const language = ecosystemOfProgram(capsule.command.argv[0] ?? '');
  if (!language || language.plan) return [];
  return [
    {
      likelihood: likelihood.likely,
      suspect: `the version of ${language.title}`,
      note: `twin does not install ${language.title}: the command gets the machine's own, if it has one. --conda or --setup can add it.`,
    },
  ];
}

function fileGaps({ capsule, paths, output, mentions }: Clues): (Gap | false)[] {
  const { repo, files = [], privateFiles = [] } = capsule;
  const included = new Set([...files, ...privateFiles].map(({ path }) => path));
  const present = new Set(paths);
  const absent = [
    ...(repo?.changedBinaries ?? []),
    ...(repo?.untracked ?? []).filter((path) => !present.has(path)),
  ]
    .filter((path) => !included.has(path))
    .slice(0, MAX_NAMES);
  const printed = absent.filter((path) => output.includes(posix.basename(path)));
  const names = listSome([...new Set([...printed, ...absent])]);
  return [
    absent.length > 0 && {
      likelihood: printed.length > 0 ? likelihood.shownInOutput : likelihood.possible,
      suspect: `the untracked or binary ${names}`,
      note: `The reporter's untracked or changed binary files are not here: ${names}. Ask for a capture with --include-file.`,
    },
    mentions.has(LFS_ATTRIBUTE) && {
      likelihood: likelihood.possible,
      suspect: 'a file in Git LFS',
      note: 'The project uses Git LFS, whose files are only pointers here.',
    },
  ];
}

function systemGaps(
  { capsule: { os } }: Clues,
  system: Pick<GuestSystem, 'arch' | 'description'>,
): (Gap | false)[] {
  const name = systemNames.get(os.platform) ?? os.platform;
  return [
    os.platform !== 'linux' && {
      likelihood: likelihood.likely,
      suspect: `${name} itself`,
      note: `The reporter ran ${name}; this machine runs Linux (${system.description}).`,
    },
    os.libc === 'musl' && {
      likelihood: likelihood.likely,
      suspect: 'the C library, musl',
      note: "The reporter's C library is musl; this machine's is glibc.",
    },
    os.arch !== system.arch && {
      likelihood: likelihood.possible,
      suspect: `the ${os.arch} CPU`,
      note: `The reporter's CPU is ${os.arch}; this machine's is ${system.arch}.`,
    },
  ];
}

function serviceGaps({ capsule, paths, output }: Clues): (Gap | false)[] {
  const advice = 'Attempts are offline: start it with --before, or reach it with --allow-host.';
  const suspect = 'a service that the command talks to';
  if (serviceError.test(output))
    return [
      {
        likelihood: likelihood.shownInOutput,
        suspect,
        note: `The output shows a connection to a service. ${advice}`,
      },
    ];
  const sign =
    Object.keys(capsule.env).find(
      (name) => serviceVariable.test(name) && capsule.env[name]?.state === 'set',
    ) ?? paths.find((path) => /^(docker-)?compose(\.\w+)?\.ya?ml$/.test(path));
  return [
    sign !== undefined && {
      likelihood: likelihood.possible,
      suspect,
      note: `The command may need a service (${sign}). ${advice}`,
    },
  ];
}

function originGaps({ capsule: { origin } }: Clues): (Gap | false)[] {
  return [
    origin === 'sandbox' && {
      likelihood: likelihood.shownInOutput,
      note: "The capsule is reconstructed: it was made on a machine from a description, so the reporter's own environment may differ.",
    },
    origin === 'mcp' && {
      likelihood: likelihood.possible,
      note: "The capsule was made by an MCP server, whose variables may differ from those of the user's shell.",
    },
  ];
}
