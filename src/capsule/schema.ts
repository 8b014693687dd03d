import { z } from 'zod';
import { CAPSULE_FORMAT } from './format.js';
import { isRepositoryFile, isRepositoryPath } from './paths.js';
import { isVariableName } from './variables.js';

const text = z.string().refine((value) => !value.includes('\0'), 'must not hold a NUL character');
const line = z.string().refine((value) => !/[\x00-\x1f]/.test(value), 'must not hold control characters');
const nullableText = line.nullable();
const versionsByName = z.record(line, line);

const OUTSIDE = 'must be a relative path inside the repository and outside .git';
const folderPath = z.string().refine(isRepositoryPath, OUTSIDE);
const filePath = z.string().refine(isRepositoryFile, OUTSIDE);

const failureSchema = z.object({
  signature: z.string(),
  keyLines: z.array(z.string()),
  outputTail: z.string(),
  excerpt: z.string().optional().describe('The parts of the whole output that identify the failure.'),
});

const commandSchema = z.object({
  argv: z
    .array(text)
    .min(1)
    .refine(([program]) => program !== '', 'must name a program'),
  cwd: folderPath,
  exitCode: z.number().int().nullable(),
  signal: nullableText,
  durationMs: z.number(),
  outcome: z.enum(['pass', 'fail']),
  failure: failureSchema.nullable(),
  program: filePath.optional().describe('The installed program that the PATH gave for the first word.'),
  terminal: z.boolean().optional().describe('Whether the command ran on a terminal.'),
  terminalSize: z
    .object({ columns: z.int().min(1).max(10_000), rows: z.int().min(1).max(10_000) })
    .optional(),
  input: z
    .object({ text: z.string().nullable() })
    .optional()
    .describe('What it read from a pipe or a file. The text is null where it is left out.'),
  pathPattern: line.optional().describe("The project's real path, with its letters and digits replaced."),
  linked: z.boolean().optional().describe('Whether the shell had reached the folder through a link.'),
  root: text
    .optional()
    .describe("The project's absolute path, with the home folder as ~ and other private folders as _."),
});

const osSchema = z.object({
  platform: line,
  arch: line,
  release: line,
  distro: nullableText,
  distroVersion: nullableText,
  libc: z.enum(['glibc', 'musl']).nullable(),
  libcVersion: nullableText,
  cpus: z.number().int().positive().optional(),
  umask: z.number().int().min(0).max(0o777).optional(),
  superuser: z.boolean().optional().describe('Whether the command ran as root.'),
  caseInsensitive: z.boolean().optional(),
  openFiles: z.object({ soft: z.int().positive(), hard: z.int().positive() }).optional(),
  listingOrder: z
    .string()
    .regex(/^(alphabetical|[\da-f]{1,60000})$/)
    .optional()
    .describe(
      "`alphabetical`, or six hex digits of each entry's SHA-256 in the order that the disk lists them.",
    ),
});

const packageManagerSchema = z.object({
  name: line,
  ecosystem: line,
  version: nullableText,
  declared: nullableText,
  lockfile: folderPath.nullable(),
  lockfileSha256: nullableText,
  directory: folderPath.optional().describe('Where it installs, from the repository root.'),
  environment: folderPath.optional().describe('A virtual environment inside the repository.'),
  localPackages: z
    .array(z.object({ name: line, version: line, path: folderPath, editable: z.boolean() }))
    .optional()
    .describe('Packages that were installed from folders of the repository.'),
  missing: z.array(line).optional().describe('Packages that installed ones require, and that are absent.'),
});

const resolvedSchema = z.object({
  node: z.record(line, z.array(line)).optional(),
  python: versionsByName.optional(),
  go: versionsByName.optional().describe('The version of each Go module that the build requires.'),
  rust: z
    .record(z.string(), z.array(z.string()))
    .optional()
    .describe('The versions of each crate in Cargo.lock, or git:<commit>.'),
});

const buildSchema = z.object({
  tool: line,
  source: folderPath,
  folder: line
    .regex(/^[^/-]/)
    .describe("Where it builds, from the repository's root. It may lie beside the repository."),
  options: z
    .record(z.string().regex(/^\w[\w:.+-]{0,200}$/), text)
    .describe("Those that are not the project's defaults."),
});

const embeddedFileSchema = z.object({
  path: filePath,
  encoding: z.enum(['utf8', 'base64']),
  content: z.string(),
  executable: z.boolean().optional(),
  redacted: z.boolean().optional(),
});

const tagSchema = z.object({ name: line.min(1).max(300), distance: z.int().min(0), annotated: z.boolean() });

const whySchema = z.object({
  summary: z.string(),
  withheld: z
    .array(line)
    .describe('The variables and files whose content causes the failure, and is left out.'),
});

const repoSchema = z.object({
  remote: text.nullable(),
  commit: z
    .string()
    .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'must be a full commit hash')
    .nullable(),
  branch: nullableText,
  dirty: z.boolean(),
  diff: z.string(),
  latin1Diff: z
    .string()
    .optional()
    .describe('The diff of text files that are not UTF-8, one byte to a character.'),
  diffTruncated: z.boolean(),
  diffRedacted: z.boolean(),
  untracked: z.array(z.string()),
  changedBinaries: z.array(z.string()).optional().describe('Changed files that the diff leaves out.'),
  crlf: z.boolean().optional().describe('Whether git checked text files out with CRLF line ends.'),
  tag: tagSchema
    .nullable()
    .optional()
    .describe('What `git describe --tags` found, and how many commits back.'),
  ignored: z.array(z.string()).optional().describe('Ignored files that the project may read, by name.'),
});

const variableSchema = z.object({
  state: z.enum(['set', 'empty', 'absent']),
  value: text.optional(),
  hash: z.string().optional(),
});

export const capsuleSchema = z.object({
  twin: z.literal(CAPSULE_FORMAT),
  createdAt: z.iso.datetime({ offset: true }),
  generator: z.string(),
  origin: z
    .enum(['shell', 'mcp', 'sandbox'])
    .optional()
    .describe("Whose environment this is: the user's, an MCP server's, or one reconstructed on a machine."),
  command: commandSchema,
  os: osSchema,
  runtimes: versionsByName,
  tools: versionsByName,
  packageManagers: z.array(packageManagerSchema),
  resolved: resolvedSchema,
  builds: z.array(buildSchema).max(16).optional().describe('How each ignored build folder was configured.'),
  repo: repoSchema.nullable(),
  files: z.array(embeddedFileSchema).optional().describe('Files written over the commit and the diff.'),
  bundle: z.array(embeddedFileSchema).optional().describe('The whole project, in place of a commit.'),
  privateFiles: z
    .array(embeddedFileSchema)
    .optional()
    .describe('Ignored files, and settings under ~/, that cause the failure. Cut to the lines that matter.'),
  why: whySchema.optional().describe('What `capture --why` found.'),
  env: z.record(z.string().refine(isVariableName, 'is not a variable name'), variableSchema),
  locale: z.object({
    timeZone: nullableText,
    locale: nullableText,
    missing: z.array(line).optional().describe('OS locales that the variables name and the system lacks.'),
  }),
  redaction: z.object({
    rulesVersion: z.number(),
    valuesIncluded: z.array(z.string()),
    hashedValues: z.boolean(),
    scrubbed: z.record(z.string(), z.number()),
  }),
});

export type Capsule = z.infer<typeof capsuleSchema>;
export type Build = z.infer<typeof buildSchema>;
export type EmbeddedFile = z.infer<typeof embeddedFileSchema>;
export type GitTag = z.infer<typeof tagSchema>;
export type PackageManager = z.infer<typeof packageManagerSchema>;
export type Resolved = z.infer<typeof resolvedSchema>;
