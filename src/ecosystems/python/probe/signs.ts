import type { HostProject } from '../../ecosystem.js';
import { ancestorsOf } from '../../paths.js';
import { fromRoot, hostFiles } from './host-files.js';
import { interpreterOfProgram } from './launchers.js';
import { innerInvocation } from './wrappers.js';

const MANIFEST = /(?:^|\/)(?:Pipfile|environment\.ya?ml|pyproject\.toml|setup\.(?:py|cfg))$|\.txt$/;

export interface Signs {
  /** The Python command that the reporter's command runs, if any. */
  words: string[];
  /** Without one, the interpreter that the program's first line names. */
  launcher?: string[] | undefined;
}

/** Null where the probe would find nothing, which spares other projects the loading of Python's parsers. */
export async function signsOfPython(host: HostProject): Promise<Signs | null> {
  const words = await innerInvocation(host);
  if (words.length > 0) return { words };
  const [launcher, { paths }] = await Promise.all([
    interpreterOfProgram(host.argv[0] ?? '', host),
    hostFiles(host.root, ancestorsOf(fromRoot(host.root, host.cwd) ?? '.')),
  ]);
  return launcher || paths.some((path) => MANIFEST.test(path)) ? { words, launcher } : null;
}
