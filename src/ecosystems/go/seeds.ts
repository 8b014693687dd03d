import { guestPaths } from '../../support/guest-paths.js';
import { appendTo, type Seeding } from '../seeding.js';

const path = `${guestPaths.root}/go-seed.sh`;

export const seeds: Seeding[] = [
  {
    name: 'go test',
    words: "go test's seed",
    // Each package draws its own, and prints it before its tests.
    printedIn: (output) =>
      [...(output.split(/^ *--- FAIL: /m)[0] ?? '').matchAll(/^-test\.shuffle (\d{1,20})$/gm)].at(-1)?.[1],
    // `-shuffle=on` in the command would override GOFLAGS, so the test program's own option is replaced.
    apply: (seed) => ({
      exports: appendTo('GOFLAGS', `-exec=${path}`),
      file: {
        path,
        content: `#!/bin/sh
for word; do
  shift
  if [ "$word" = -test.shuffle=on ]; then word=-test.shuffle=${seed}; fi
  set -- "$@" "$word"
done
exec "$@"
`,
      },
    }),
    options: (seed) => [`-shuffle=${seed}`],
  },
];
