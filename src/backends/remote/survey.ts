import { TwinError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import type { GuestSystem } from '../backend.js';

/** It has git, zone data, compilers and a Node for twin's own programs, so little is left to send. */
const defaultImage = 'docker.io/library/node:22-bookworm';

export function baseImage(): string {
  return process.env.TWIN_IMAGE || defaultImage;
}

/** What a base system has, and so what twin must bring. */
export interface Survey {
  arch: GuestSystem['arch'];
  description: string;
  /** The folder of the C library, where the loader also looks for others. */
  libraries: string;
  /** A Node that can run twin's programs. */
  node: string | null;
  hasGit: boolean;
  hasZones: boolean;
  hasCxxLibrary: boolean;
}

/** For `sh -c`, in the base system. It needs no other program. */
export const surveyScript = `
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
[ -r /etc/os-release ] && . /etc/os-release
echo "description=\${NAME:-Linux} $VERSION_ID"
while read -r _ _ _ _ _ file; do
  case $file in */libc.so.6 | */libc-2.*.so) libraries=\${file%/*} ;; esac
done < /proc/$$/maps
echo "libraries=$libraries"
[ -e /lib64/ld-linux-x86-64.so.2 ] && echo arch=x64
[ -e /lib/ld-linux-aarch64.so.1 ] && echo arch=arm64
[ -e "$libraries/libstdc++.so.6" ] || [ -e "/usr$libraries/libstdc++.so.6" ] && echo cxx=yes
[ -e /usr/share/zoneinfo/America/New_York ] && echo zones=yes
command -v git >/dev/null && echo git=yes
node -e 'if (parseInt(process.versions.node) >= 20) console.log("node=" + process.execPath)' 2>/dev/null
echo end=yes`;

/** Reads the script's output. `name` is the base system's, for the error when twin cannot use it. */
export function readSurvey(output: string, name: string): Survey {
  const facts = new Map([...output.matchAll(/^(\w+)=(.*)$/gm)].map(([, key, value]) => [key, value?.trim()]));
  const arch = facts.get('arch');
  const libraries = facts.get('libraries');
  if (!facts.has('end')) throw unusableImage(name, `its shell did not run: ${output.trim().slice(-500)}`);
  if (!libraries || (arch !== 'x64' && arch !== 'arm64')) {
    throw unusableImage(name, 'it is not a glibc Linux for x64 or arm64');
  }
  return {
    arch,
    description: printable(facts.get('description') ?? 'Linux'),
    libraries,
    node: facts.get('node') ?? null,
    hasGit: facts.has('git'),
    hasZones: facts.has('zones'),
    hasCxxLibrary: facts.has('cxx'),
  };
}

export function unusableImage(name: string, why: string): TwinError {
  return new TwinError('bad-image', `the image ${name} cannot be used: ${printable(why)}`, {
    hint: 'Set TWIN_IMAGE to a glibc Linux with a shell and CA certificates, or unset it.',
  });
}
